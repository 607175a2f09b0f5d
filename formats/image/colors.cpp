#include "formats/image/colors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "formats/image/image_codec.h"
#include "material/channels.h"

namespace weft {
namespace {

// Several codes give `product` when multiplied by alpha and rounded. This is the middle one.
uint64_t middle_quotient(uint64_t product, uint64_t alpha, uint64_t white) {
  if (product == 0 || product >= alpha) return product == 0 ? 0 : white;
  const auto first_above = [&](uint64_t halves) { return (halves * white + 2 * alpha - 1) / (2 * alpha); };
  return (first_above(2 * product - 1) + first_above(2 * product + 1)) / 2;
}

}  // namespace

size_t count_brighter_than_alpha(const Image& image) {
  constexpr float kLossyMargin = 0.1F;
  const int last = image.channels() - 1;
  size_t count = 0;
  for_each_texel(image, [&](const float* texel) {
    if (texel[last] < 1 && *std::max_element(texel, texel + last) > texel[last] + kLossyMargin) ++count;
  });
  return count;
}

void divide_out_alpha(Image& image) {
  const int last = image.channels() - 1;
  const uint64_t white = image.type() == SampleType::u8 ? 255 : 65535;
  const auto code = [&](float value) { return std::lround(value * static_cast<float>(white)); };
  change_each_texel(image, [&](float* texel) {
    const float alpha = texel[last];
    if (!(alpha > 0) || alpha == 1) return;
    if (image.type() == SampleType::f32) {
      for (int c = 0; c < last; ++c) texel[c] /= alpha;
      return;
    }
    for (int c = 0; c < last; ++c) {
      texel[c] =
          static_cast<float>(middle_quotient(code(texel[c]), code(alpha), white)) / static_cast<float>(white);
    }
  });
}

Image look_up_palette(const Image& indices, const Image& palette, std::string_view format) {
  Image image(indices.width(), indices.height(), palette.channels() + indices.channels() - 1, palette.type());
  const size_t entry_bytes = palette.channels() * sample_bytes(palette.type());
  const size_t from_step = indices.channels() * sample_bytes(indices.type());
  const size_t to_step = image.channels() * sample_bytes(image.type());
  std::byte* to = image.bytes().data();
  for (size_t from = 0; from < indices.bytes().size(); from += from_step, to += to_step) {
    auto index = static_cast<uint16_t>(indices.bytes()[from]);
    if (indices.type() == SampleType::u16) std::memcpy(&index, &indices.bytes()[from], sizeof index);
    if (index >= palette.width()) {
      throw_damaged(format, fmt::format("it uses colour {} of a palette of {}", index, palette.width()));
    }
    for (size_t i = 0; i < entry_bytes; ++i) to[i] = palette.bytes()[index * entry_bytes + i];
  }
  if (indices.channels() == 2) copy_channel(indices, 1, image, palette.channels());
  return image;
}

Image pair_as_rgb(Image pair) {
  Image image = swizzle(std::move(pair), "RAA");
  fill_channel(image, 2, 0);
  return image;
}

Image rgb_from_cmyk(const Image& inks, bool inverted, Notes& notes) {
  notes.decide("", "is CMYK, and becomes RGB with no colour profile");
  Image image(inks.width(), inks.height(), inks.channels() - 1, inks.type());
  std::vector<float> from(inks.row_samples());
  std::vector<float> to(image.row_samples());
  const auto light = [&](float ink) { return inverted ? ink : 1 - ink; };
  for (int y = 0; y < inks.height(); ++y) {
    inks.read_row(y, from);
    for (int x = 0; x < inks.width(); ++x) {
      const float* texel = &from[x * inks.channels()];
      for (int c = 0; c < image.channels(); ++c)
        to[x * image.channels() + c] = c < 3 ? light(texel[c]) * light(texel[3]) : texel[4];
    }
    image.write_row(y, to);
  }
  return image;
}

}  // namespace weft
