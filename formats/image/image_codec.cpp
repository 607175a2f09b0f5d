#include "formats/image/image_codec.h"

#include <fmt/format.h>

#include <algorithm>

#include "material/material.h"
#include "material/roles.h"

namespace weft {
namespace {

// "diffuse.R" is in the layer "diffuse.", and "R" is in the layer "".
std::string layer_of(const std::string& name) { return lower_case(name.substr(0, name.rfind('.') + 1)); }

std::vector<int> pick_from_layer(std::span<const std::string> names, const std::string& layer) {
  const auto find = [&](std::initializer_list<const char*> spellings) {
    for (const char* spelling : spellings) {
      for (size_t i = 0; i < names.size(); ++i) {
        if (lower_case(names[i]) == layer + spelling) return static_cast<int>(i);
      }
    }
    return -1;
  };
  if (find({"ry", "by"}) >= 0)
    throw std::runtime_error("luminance-chroma images are not supported; save it as RGB");
  std::vector<int> picked = {find({"r", "red"}), find({"g", "green"}), find({"b", "blue"})};
  if (std::count(picked.begin(), picked.end(), -1) == 3) picked = {find({"x"}), find({"y"}), find({"z"})};
  // Z beside grey is a depth, not part of a vector.
  if (picked[0] < 0 && picked[1] >= 0 && picked[1] == find({"y"})) picked[2] = -1;
  if (std::count(picked.begin(), picked.end(), -1) >= 2) std::erase(picked, -1);
  const int alpha = find({"a", "alpha"});
  if (alpha >= 0 && !picked.empty()) picked.push_back(alpha);
  return picked;
}

}  // namespace

DamagedImage::DamagedImage(std::string_view format, std::string_view cause)
    : std::runtime_error(fmt::format("damaged {} file: {}; copy or export it again", format, cause)),
      detail(cause) {}

ImageInfo checked_image_info(std::string_view format, int64_t width, int64_t height, int channels,
                             SampleType type) {
  if (width < 1 || height < 1 || channels < 1) throw_damaged(format, "it has no texels");
  if (width > kMaxImageSide || height > kMaxImageSide) {
    throw std::runtime_error(
        fmt::format("is {}x{}, and the limit is {} texels a side; scale it down or split it", width, height,
                    kMaxImageSide));
  }
  return {std::string(format),
          static_cast<int>(width),
          static_cast<int>(height),
          channels,
          type,
          type == SampleType::f32,
          ""};
}

void throw_truncated(std::string_view format) { throw_damaged(format, "it is truncated"); }

void throw_damaged(std::string_view format, std::string_view detail) {
  detail = detail.substr(0, std::min(detail.find('\n'), detail.find_last_not_of(". \n") + 1));
  throw DamagedImage(format, detail);
}

std::vector<int> pick_channels(std::span<const std::string> names) {
  if (names.empty()) return {};
  std::vector<int> picked = pick_from_layer(names, "");
  if (picked.empty()) picked = pick_from_layer(names, layer_of(names.front()));
  if (!picked.empty()) {
    // TIFF leaves a fourth channel unnamed when it is data, not alpha.
    if (picked.size() % 2 == 1 && names.size() == picked.size() + 1 && names.back().starts_with("channel")) {
      picked.push_back(static_cast<int>(picked.size()));
    }
    return picked;
  }
  for (size_t i = 0; i < std::min<size_t>(names.size(), 4); ++i) picked.push_back(static_cast<int>(i));
  if (picked.size() == 2) picked.push_back(-1);
  return picked;
}

std::string unpicked_channels(std::span<const std::string> names) {
  const std::vector<int> picked = pick_channels(names);
  std::vector<std::string> rest;
  for (size_t i = 0; i < names.size(); ++i) {
    if (std::count(picked.begin(), picked.end(), static_cast<int>(i)) == 0) rest.push_back(names[i]);
  }
  return rest.empty() ? "" : fmt::format("the channels {}", fmt::join(rest, ", "));
}

}  // namespace weft
