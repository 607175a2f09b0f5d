#include "pipeline/decompress/image_decoder.h"

#include <tbb/parallel_for.h>

namespace weft {

ImageDecoder::ImageDecoder(const WeftFile& file, gpu::Device* device) : file_(file.decoded()) {
  if (device != nullptr) device_.emplace(*device, file.model());
}

std::vector<Image> ImageDecoder::images(int mip, bool as_floats) const {
  if (!device_) return file_.images(mip, as_floats);
  constexpr int kBandTexels = 4 << 20;
  const container::Model& model = file_.model();
  const int width = model.mip_width(mip);
  const int height = model.mip_height(mip);
  std::vector<Image> images = file_.blank_images(mip, as_floats);
  for (int top = 0; top < height; top += kBandTexels / width) {
    const int rows = std::min(kBandTexels / width, height - top);
    const std::vector<uint16_t> codes = device_->rows(mip, top, rows);
    tbb::parallel_for(0, rows, [&](int y) {
      const uint16_t* row = &codes[static_cast<size_t>(y) * width * model.channels.count];
      for (int m = 0; m < model.maps.count; ++m) file_.store_row(m, top + y, row, images[m]);
    });
  }
  return images;
}

}  // namespace weft
