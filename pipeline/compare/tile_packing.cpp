#include "pipeline/compare/tile_packing.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <stdexcept>

#include "pipeline/page_text.h"

namespace weft {
namespace {

using TileBytes = std::vector<uint8_t>;

// What is taken from a channel's bytes, in this order. The set that was used is the channel's first byte.
constexpr uint8_t kLessSource = 1;
constexpr uint8_t kLessLastChannel = 2;
constexpr uint8_t kLessNeighbours = 4;
constexpr uint8_t kPredictions = 8;

TileBytes cut_tile(const CodePlanes& planes, size_t channel, int left, int top, int width, int height) {
  TileBytes bytes(static_cast<size_t>(width) * height);
  for (int y = 0; y < height; ++y) {
    const uint16_t* row = &planes.channels[channel][static_cast<size_t>(top + y) * planes.width + left];
    std::transform(row, row + width, &bytes[static_cast<size_t>(y) * width],
                   [](uint16_t code) { return container::code_to_8_bits(code); });
  }
  return bytes;
}

// Differences are centred on 128, so that small ones of either sign are near each other.
TileBytes tile_difference(TileBytes bytes, const TileBytes& other) {
  std::transform(bytes.begin(), bytes.end(), other.begin(), bytes.begin(),
                 [](uint8_t a, uint8_t b) { return a - b + 128; });
  return bytes;
}

// JPEG-LS's predictor: the plane through three neighbours, kept between the two nearest.
TileBytes neighbour_guesses(const TileBytes& bytes, size_t width) {
  TileBytes guesses(bytes.size(), 128);
  for (size_t x = 1; x < width; ++x) guesses[x] = bytes[x - 1];
  for (size_t row = width; row < bytes.size(); row += width) {
    const uint8_t* here = &bytes[row];
    const uint8_t* above = here - width;
    uint8_t* guess = &guesses[row];
    guess[0] = above[0];
    for (size_t x = 1; x < width; ++x) {
      const int low = std::min(here[x - 1], above[x]);
      const int high = std::max(here[x - 1], above[x]);
      guess[x] = static_cast<uint8_t>(std::min(std::max(low + high - above[x - 1], low), high));
    }
  }
  return guesses;
}

size_t rough_bits(const TileBytes& differences) {
  size_t bits = 0;
  for (const uint8_t difference : differences)
    bits += std::bit_width(static_cast<unsigned>(2 * std::abs(difference - 128) + 1));
  return bits;
}

// Each channel in a block of its own, since their statistics differ. What prediction leaves is noise, in
// which a search for repeats finds only runs.
TileBytes deflated_channels(std::vector<TileBytes> channels) {
  constexpr size_t kBlockOverhead = 16;
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  TileBytes packed(channels.size() * (deflateBound(&stream, channels[0].size()) + kBlockOverhead));
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  int status = Z_OK;
  for (TileBytes& channel : channels) {
    stream.next_in = channel.data();
    stream.avail_in = static_cast<uInt>(channel.size());
    status = deflate(&stream, &channel == &channels.back() ? Z_FINISH : Z_BLOCK);
  }
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::logic_error("deflate overran its own bound");
  return packed;
}

std::string packed_text(const TileBytes& bytes) { return base64_text(std::as_bytes(std::span(bytes))); }

}  // namespace

std::string packed_tile(const CodePlanes& planes, const CodePlanes* source, int column, int row) {
  const int left = column * kPageTileSide;
  const int top = row * kPageTileSide;
  const int width = std::min(kPageTileSide, planes.width - left);
  const int height = std::min(kPageTileSide, planes.height - top);
  std::vector<TileBytes> channels(planes.channels.size());
  std::array<TileBytes, 2> last;  // The last channel: as it is, and less the source.
  for (size_t c = 0; c < channels.size(); ++c) {
    std::array<TileBytes, 2> own{cut_tile(planes, c, left, top, width, height)};
    if (source != nullptr)
      own[kLessSource] = tile_difference(own[0], cut_tile(*source, c, left, top, width, height));
    size_t fewest_bits = SIZE_MAX;
    for (uint8_t prediction = 0; prediction < kPredictions; ++prediction) {
      TileBytes bytes = own[prediction & kLessSource];
      if (bytes.empty() || (c == 0 && (prediction & kLessLastChannel) != 0)) continue;
      if ((prediction & kLessLastChannel) != 0)
        bytes = tile_difference(bytes, last[prediction & kLessSource]);
      if ((prediction & kLessNeighbours) != 0)
        bytes = tile_difference(bytes, neighbour_guesses(bytes, width));
      const size_t bits = rough_bits(bytes);
      if (bits >= fewest_bits) continue;
      fewest_bits = bits;
      bytes.insert(bytes.begin(), prediction);
      channels[c] = std::move(bytes);
    }
    last = std::move(own);
  }
  return packed_text(deflated_channels(std::move(channels)));
}

std::string packed_bytes(std::vector<uint8_t> bytes) {
  return packed_text(deflated_channels({std::move(bytes)}));
}

}  // namespace weft
