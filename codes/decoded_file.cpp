#include "codes/decoded_file.h"

#include <tbb/parallel_for.h>

#include <stdexcept>

#include "decoder/contents.h"

namespace weft::encoder {
namespace {

constexpr int kBandRows = 4 * container::kCellSide;

// container::code_to_8_bits in 16-bit steps, which vectorise.
constexpr uint16_t nearest_byte(uint16_t code) {
  const auto high = static_cast<int16_t>(code >> 8);
  const auto excess = static_cast<int16_t>((code & 255) - high);
  return static_cast<uint16_t>(high + (excess > 128 ? 1 : 0) - (excess < -128 ? 1 : 0));
}
static_assert(nearest_byte(128) == 0 && nearest_byte(129) == 1 && nearest_byte(65406) == 254 &&
              nearest_byte(65407) == 255);

}  // namespace

DecodedFile::DecodedFile(container::Bytes file) {
  weft_material* opened = nullptr;
  weft_error error;
  if (weft_open(file.data(), file.size(), WEFT_TARGET_BEST, &opened, &error) != WEFT_OK) {
    throw std::runtime_error(error.message);
  }
  material_.reset(opened);
  model_ = &decoder::model_of(*opened);
}

const container::Sections& DecodedFile::sections() const { return decoder::sections_of(*material_); }

void DecodedFile::for_each_row(int mip,
                               const std::function<void(int y, const uint16_t* codes)>& visit) const {
  const int height = model_->mip_height(mip);
  const size_t row = static_cast<size_t>(model_->mip_width(mip)) * model_->channels.count;
  tbb::parallel_for(0, height, kBandRows, [&](int top) {
    const int rows = std::min(kBandRows, height - top);
    std::vector<uint16_t> codes(row * rows);
    weft_region region{};
    weft_get_mip_region(material_.get(), mip, &region);
    region.y = top;
    region.height = rows;
    const weft_status status =
        weft_decode(material_.get(), &region, WEFT_FORMAT_U16, codes.data(), 0, 2 * codes.size());
    if (status != WEFT_OK) throw std::logic_error(weft_status_name(status));
    for (int y = 0; y < rows; ++y) visit(top + y, &codes[y * row]);
  });
}

void DecodedFile::copy_channel(int channel, const uint16_t* codes, std::span<uint16_t> out) const {
  const size_t stride = model_->channels.count;
  const uint16_t* from = codes + channel;
#pragma GCC unroll 4
  for (size_t x = 0; x < out.size(); ++x) out[x] = from[x * stride];
  if (model_->sample_bytes(channel) != 1) return;
  for (uint16_t& code : out) code = static_cast<uint16_t>(257 * nearest_byte(code));
}

void DecodedFile::store_row(int map, int y, const uint16_t* codes, Image& image) const {
  const int first = model_->first_channel(map);
  const size_t stride = model_->channels.count;
  const size_t width = image.width();
  const size_t bytes = sample_bytes(image.type());
  const size_t texel_bytes = bytes * image.channels();
  for (int c = 0; c < image.channels(); ++c) {
    const uint16_t* from = codes + first + c;
    auto* to = reinterpret_cast<uint8_t*>(image.bytes().data()) + y * width * texel_bytes + c * bytes;
    const auto store_all = [=](const auto& sample) {
      for (size_t x = 0; x < width; ++x) container::store(to + x * texel_bytes, sample(from[x * stride]));
    };
    const container::StoredChannel& channel = model_->channels[first + c];
    if (image.type() == SampleType::u8)
      store_all([](uint16_t code) { return container::code_to_8_bits(code); });
    if (image.type() == SampleType::u16) store_all([](uint16_t code) { return code; });
    if (image.type() == SampleType::f32) store_all([&](uint16_t code) { return channel.value(code); });
  }
}

std::vector<Image> DecodedFile::blank_images(int mip, bool as_floats) const {
  std::vector<Image> images;
  for (const container::StoredMap& map : model_->maps) {
    images.emplace_back(model_->mip_width(mip), model_->mip_height(mip), map.channels,
                        as_floats ? SampleType::f32 : static_cast<SampleType>(map.source_type));
  }
  return images;
}

std::vector<Image> DecodedFile::images(int mip, bool as_floats) const {
  std::vector<Image> images = blank_images(mip, as_floats);
  for_each_row(mip, [&](int y, const uint16_t* codes) {
    for (int m = 0; m < model_->maps.count; ++m) store_row(m, y, codes, images[m]);
  });
  return images;
}

}  // namespace weft::encoder
