#include "formats/dds/block_image.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <stdexcept>

#include "formats/bcn/block_decoder.h"
#include "formats/bcn/half_floats.h"
#include "formats/container/blocks.h"

namespace weft {
namespace {

using container::kBlockSide;

uint16_t block_sample(const Image& image, size_t index, bool half) {
  const auto* at =
      reinterpret_cast<const uint8_t*>(image.bytes().data()) + index * sample_bytes(image.type());
  if (image.type() == SampleType::u8) return half ? bcn::to_unsigned_half(*at / 255.0F) : *at;
  const float value =
      image.type() == SampleType::u16 ? container::load<uint16_t>(at) / 65535.0F : container::load<float>(at);
  return half ? bcn::to_unsigned_half(value)
              : static_cast<uint16_t>(std::lround(255 * std::clamp(value, 0.0F, 1.0F)));
}

// The batch is a square of blocks, since neighbours need the same modes and the rest get skipped.
constexpr int kBatchSide = 4;
static_assert(kBatchSide * kBatchSide == bcn::kBatchBlocks);

void fill_batch(const Image& image, int left, int top, bool half, bcn::BlockBatch& batch) {
  for (auto& lanes : batch.samples[3]) lanes.fill(255);
  for (int b = 0; b < bcn::kBatchBlocks; ++b) {
    for (int i = 0; i < bcn::kBlockTexels; ++i) {
      const int x = std::min((left + b % kBatchSide) * kBlockSide + i % kBlockSide, image.width() - 1);
      const int y = std::min((top + b / kBatchSide) * kBlockSide + i / kBlockSide, image.height() - 1);
      const size_t texel = y * image.row_samples() + static_cast<size_t>(x) * image.channels();
      for (int c = 0; c < image.channels(); ++c)
        batch.samples[c][i][b] = block_sample(image, texel + c, half);
    }
  }
}

void store_texel(const std::array<uint16_t, 4>& texel, int x, int y, Image& image) {
  auto* to = reinterpret_cast<uint8_t*>(image.bytes().data()) +
             (y * image.row_samples() + 4 * static_cast<size_t>(x)) * sample_bytes(image.type());
  for (int c = 0; c < 4; ++c) {
    if (image.type() == SampleType::u8) to[c] = static_cast<uint8_t>(texel[c]);
    if (image.type() == SampleType::f32) container::store(to + 4 * c, bcn::from_half(texel[c]));
  }
}

}  // namespace

std::vector<uint8_t> encode_block_image(const Image& image, uint32_t format, const bcn::BlockSearch& search,
                                        int alpha_threshold) {
  const int across = container::blocks_along(image.width());
  const int down = container::blocks_along(image.height());
  const size_t bytes = container::block_bytes(format);
  const bcn::Lanes lanes = bcn::widest_lanes();
  std::vector<uint8_t> blocks(bytes * across * down);
  tbb::parallel_for(0, down, kBatchSide, [&](int top) {
    bcn::BlockBatch batch{{}, bcn::kBatchBlocks, alpha_threshold};
    bcn::EncodedBatch encoded;
    for (int left = 0; left < across; left += kBatchSide) {
      fill_batch(image, left, top, format == bcn::kBc6h, batch);
      bcn::encode_blocks(lanes, format, search, batch, encoded);
      for (int b = 0; b < bcn::kBatchBlocks; ++b) {
        const int x = left + b % kBatchSide;
        const int y = top + b / kBatchSide;
        if (x < across && y < down) std::memcpy(&blocks[(y * across + x) * bytes], &encoded[b], bytes);
      }
    }
  });
  return blocks;
}

Image decode_block_image(std::span<const uint8_t> blocks, uint32_t format, int width, int height,
                         bool is_signed) {
  const int across = container::blocks_along(width);
  const size_t bytes = container::block_bytes(format);
  if (blocks.size() != bytes * container::block_count(width, height, 0, 1))
    throw std::invalid_argument("the blocks do not cover the image");
  Image image(width, height, 4, format == bcn::kBc6h ? SampleType::f32 : SampleType::u8);
  tbb::parallel_for(0, container::blocks_along(height), [&](int row) {
    for (int column = 0; column < across; ++column) {
      const bcn::BlockTexels texels =
          bcn::decode_block(format, is_signed, &blocks[(row * across + column) * bytes]);
      for (int i = 0; i < bcn::kBlockTexels; ++i) {
        const int x = column * kBlockSide + i % kBlockSide;
        const int y = row * kBlockSide + i / kBlockSide;
        if (x < width && y < height) store_texel(texels[i], x, y, image);
      }
    }
  });
  return image;
}

}  // namespace weft
