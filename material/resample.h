// Filters that follow each channel's role: sRGB is averaged in linear light, colour is weighted by
// opacity and stored unpremultiplied, and normals are renormalised. The rest is plain data.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "material/material.h"

namespace weft {

// One channel of an image that outlives this.
struct ChannelView {
  const Image* image = nullptr;
  int channel = 0;
};

// An exact-area box filter along a side that shrinks, and a bilinear one along a side that grows.
[[nodiscard]] Image resample(const Image& image, std::span<const Channel> channels, int width, int height,
                             std::array<Wrap, 2> wrap);

// Grows an image without making any new value: each texel is the nearest one of `image`.
[[nodiscard]] Image repeat_texels(const Image& image, int width, int height);

// The `count` mips below `top`, each the exact-area box filter of `top` itself, rounded once.
// `opacity`, of the same size, weights the colour of an image that has no opacity of its own.
[[nodiscard]] std::vector<Image> filter_mips(const Image& top, std::span<const Channel> channels, int count,
                                             ChannelView opacity = {});

}  // namespace weft
