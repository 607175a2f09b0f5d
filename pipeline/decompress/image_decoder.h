#pragma once

#include <optional>

#include "pipeline/decompress/device_decoder.h"
#include "pipeline/weft_file.h"

namespace weft {

// A file's maps as images, which are the same whatever decodes them.
class ImageDecoder {
 public:
  // `device` is null for the CPU. Both must outlive this.
  ImageDecoder(const WeftFile& file, gpu::Device* device);

  // One for each map, with its source's sample type or as floats.
  [[nodiscard]] std::vector<Image> images(int mip, bool as_floats) const;

 private:
  const encoder::DecodedFile& file_;
  std::optional<DeviceDecoder> device_;
};

}  // namespace weft
