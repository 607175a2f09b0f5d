#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "formats/container/sections.h"
#include "material/image.h"
#include "weft/decoder.h"

namespace weft::encoder {

// Decodes whole mips of a file on all threads. The bytes must outlive it.
class DecodedFile {
 public:
  // Throws std::runtime_error with the reason that the file is refused.
  explicit DecodedFile(container::Bytes file);

  [[nodiscard]] const container::Model& model() const { return *model_; }
  [[nodiscard]] const container::Sections& sections() const;
  [[nodiscard]] const weft_material* handle() const { return material_.get(); }

  // Gives each row's codes for all channels, interleaved. Rows come in any order, and at once.
  void for_each_row(int mip, const std::function<void(int y, const uint16_t* codes)>& visit) const;
  // Takes one channel out of such a row, at its source's precision, as `decompress` writes it.
  void copy_channel(int channel, const uint16_t* codes, std::span<uint16_t> out) const;
  // Puts one map's part of such a row into an image of the mip's size.
  void store_row(int map, int y, const uint16_t* codes, Image& image) const;
  // One image for each map, with its source's sample type or as floats.
  [[nodiscard]] std::vector<Image> images(int mip, bool as_floats = false) const;
  // The same images, before any row is stored.
  [[nodiscard]] std::vector<Image> blank_images(int mip, bool as_floats) const;

 private:
  std::unique_ptr<weft_material, decltype(&weft_close)> material_{nullptr, weft_close};
  const container::Model* model_ = nullptr;
};

}  // namespace weft::encoder
