// Looking at an image's channels, and rearranging them.
#pragma once

#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "material/material.h"

namespace weft {

inline constexpr std::string_view kChannelLetters = "RGBA";

// Calls `visit(const float* texel)` in row order.
template <class Visit>
void for_each_texel(const Image& image, Visit visit) {
  std::vector<float> row(image.row_samples());
  for (int y = 0; y < image.height(); ++y) {
    image.read_row(y, row);
    for (size_t i = 0; i < row.size(); i += image.channels()) visit(&row[i]);
  }
}

// Calls `change(float* texel)` in row order. Samples that it leaves alone keep their bits.
template <class Change>
void change_each_texel(Image& image, Change change) {
  std::vector<float> row(image.row_samples());
  for (int y = 0; y < image.height(); ++y) {
    image.read_row(y, row);
    for (size_t i = 0; i < row.size(); i += image.channels()) change(&row[i]);
    image.write_row(y, row);
  }
}

// Whether `holds(const float* texel)` is true everywhere. Stops at the first texel where it is not.
template <class Predicate>
[[nodiscard]] bool every_texel(const Image& image, Predicate holds) {
  std::vector<float> row(image.row_samples());
  for (int y = 0; y < image.height(); ++y) {
    image.read_row(y, row);
    for (size_t i = 0; i < row.size(); i += image.channels()) {
      if (!holds(&row[i])) return false;
    }
  }
  return true;
}

[[nodiscard]] bool is_constant(const Image& image, int channel);

struct ValueRange {
  float low = std::numeric_limits<float>::max();
  float high = std::numeric_limits<float>::lowest();
};

// For each channel, over all of a map's levels.
[[nodiscard]] std::vector<ValueRange> value_ranges(std::span<const Image> levels);

// The images have one size. Their sample types may differ.
void copy_channel(const Image& from, int from_channel, Image& to, int to_channel);
void fill_channel(Image& image, int channel, float value);
// v becomes 1 - v.
void invert_channel(Image& image, int channel);

// The channels that `letters` names, of R, G, B and A. In an image of one or two channels R, G and B
// are all its grey. A is 1 in an image without alpha.
[[nodiscard]] Image swizzle(Image image, std::string_view letters);
[[nodiscard]] Image convert_samples(Image image, SampleType type);
void flip_vertically(Image& image);
void flip_horizontally(Image& image);

// NaN becomes 0, and an infinity its channel's largest or smallest finite value. Returns the count.
size_t replace_non_finite(Image& image);

// `image` in a layout that an image file can hold. A file's two channels mean grey and alpha, so any
// other pair gains a third channel: a normal's rebuilt Z, or else zero.
[[nodiscard]] Image image_for_export(const Image& image, const std::vector<Channel>& channels);

}  // namespace weft
