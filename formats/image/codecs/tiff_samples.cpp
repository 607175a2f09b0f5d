#include "formats/image/codecs/tiff_samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "formats/image/packed_texels.h"

namespace weft {
namespace {

// libtiff puts samples of whole bytes in the machine's order, and leaves others as a stream of bits.
uint64_t tiff_code(const std::byte* row, size_t index, int bits) {
  if (bits % 8 != 0) return sample_from_top(row, index, bits);
  uint64_t code = 0;
  std::memcpy(&code, row + index * (bits / 8), bits / 8);
  return code;
}

// Adobe's float of 24 bits has 7 of exponent and 16 of fraction.
float float_from_24_bits(uint64_t code) {
  const auto exponent = static_cast<int>(code >> 16 & 127);
  const auto fraction = static_cast<uint32_t>(code & 0xFFFF);
  const float size = exponent == 127 ? std::bit_cast<float>(0x7F800000 | fraction << 7)
                     : exponent == 0 ? std::ldexp(static_cast<float>(fraction), -78)
                                     : std::ldexp(static_cast<float>(fraction | 0x10000), exponent - 79);
  return code >> 23 != 0 ? -size : size;
}

float tiff_float(uint64_t code, const TiffSamples& samples) {
  const int bits = samples.bits;
  if (samples.floating) {
    if (bits == 64) return static_cast<float>(std::bit_cast<double>(code));
    if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(code));
    return bits == 24 ? float_from_24_bits(code) : float_from_half(static_cast<uint32_t>(code));
  }
  const uint64_t all_ones = ~uint64_t{0} >> (64 - bits);
  if (!samples.is_signed) return static_cast<float>(code) * (1 / static_cast<float>(all_ones));
  const int64_t value = static_cast<int64_t>(code << (64 - bits)) >> (64 - bits);
  return static_cast<float>(value) * (1 / static_cast<float>(all_ones >> 1));
}

// One channel of part of a row.
struct TiffRun {
  const std::byte* from;
  size_t first;  // These two count samples.
  size_t step;
  size_t texels;
  std::byte* to;
  size_t to_step;
  bool keeps_code;
};

template <class Sample>
void convert_tiff_run(const TiffRun& run, const TiffSamples& samples) {
  const bool as_held = samples.bits == 8 * sizeof(Sample) &&
                       samples.floating == std::is_same_v<Sample, float> && !samples.is_signed;
  for (size_t x = 0; x < run.texels; ++x) {
    const size_t index = run.first + x * run.step;
    Sample sample;
    if (as_held) {
      std::memcpy(&sample, run.from + index * sizeof sample, sizeof sample);
    } else if constexpr (std::is_same_v<Sample, float>) {
      sample = tiff_float(tiff_code(run.from, index, samples.bits), samples);
    } else {
      const uint64_t code = tiff_code(run.from, index, samples.bits);
      sample = static_cast<Sample>(
          run.keeps_code ? code : code * std::numeric_limits<Sample>::max() / ((1U << samples.bits) - 1));
    }
    std::memcpy(run.to + x * run.to_step, &sample, sizeof sample);
  }
}

// A strip is treated as a tile as wide as the image.
struct TiffChunks {
  explicit TiffChunks(const TiffFile& file)
      : tiff(file.get()),
        tiled(TIFFIsTiled(tiff) != 0),
        planar(file.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE),
        width(file.field<uint32_t>(tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH)),
        height(tiled ? file.field<uint32_t>(TIFFTAG_TILELENGTH)
                     : std::min(file.field<uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                file.field<uint32_t>(TIFFTAG_IMAGELENGTH))),
        count(tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)),
        bytes(tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)),
        row_bytes(tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff)) {}

  [[nodiscard]] bool read(uint32_t left, uint32_t top, uint32_t rows, uint16_t plane, std::byte* to) const {
    const auto size = static_cast<tmsize_t>(tiled ? bytes : rows * row_bytes);
    return size == (tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), to, size)
                          : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), to, size));
  }

  TIFF* tiff;
  bool tiled;
  bool planar;
  uint32_t width;
  uint32_t height;
  uint32_t count;
  uint64_t bytes;
  uint64_t row_bytes;
};

}  // namespace

void check_tiff_chunks(const TiffFile& tiff) {
  constexpr uint64_t kLargestIdleTile = 64 << 20;
  const TiffChunks chunks(tiff);
  if (chunks.width == 0 || chunks.height == 0 || chunks.row_bytes == 0 || chunks.bytes == 0)
    throw_damaged("TIFF", "its strips or tiles have no size");
  const uint64_t texels =
      uint64_t{tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH)} * tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH);
  if (chunks.bytes > kLargestIdleTile && uint64_t{chunks.width} * chunks.height > 4 * texels)
    throw_damaged("TIFF", "its tiles are far larger than the image");
  // None of these does better than this on a plain image. The others' chunks are tried as they come.
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  const uint64_t best_ratio = compression == COMPRESSION_NONE       ? 1
                              : compression == COMPRESSION_PACKBITS ? 64
                                                                    : 1 << 16;
  uint64_t stored = 0;
  for (uint32_t i = 0; i < chunks.count; ++i) {
    const uint64_t offset = TIFFGetStrileOffset(tiff.get(), i);
    if (offset == 0 || offset >= tiff.size()) throw_truncated("TIFF");
    stored += std::min(TIFFGetStrileByteCount(tiff.get(), i), tiff.size() - offset);
  }
  // The last strip may be short, which at most halves a plane.
  if (static_cast<double>(chunks.bytes) * chunks.count > 2.0 * static_cast<double>(stored) * best_ratio)
    throw_truncated("TIFF");
}

TiffSamples::TiffSamples(const TiffFile& tiff)
    : width(tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH)),
      height(tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH)),
      count(tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      bits(tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      is_signed(tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT),
      floating(tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP) {
  constexpr int kMostSamples = 64;
  if (tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT) > SAMPLEFORMAT_VOID)
    throw_unsupported("TIFF of complex numbers");
  if (count > kMostSamples) throw_unsupported(fmt::format("TIFF with {} channels", count));
  const bool known =
      bits == 64 || (bits <= 32 && (floating ? bits >= 16 && bits % 8 == 0 : bits > (is_signed ? 1 : 0)));
  if (!known) throw_unsupported(fmt::format("TIFF of {}-bit {}", bits, floating ? "floats" : "integers"));
}

SampleType TiffSamples::type() const {
  return floating || is_signed || bits > 16 ? SampleType::f32 : bits > 8 ? SampleType::u16 : SampleType::u8;
}

Image TiffSamples::read(TiffFile& tiff, const std::vector<int>& wanted, bool indexed) const {
  const TiffChunks chunks(tiff);
  const size_t step = chunks.planar ? 1 : count;
  if (chunks.row_bytes * 8 < chunks.width * step * bits || chunks.bytes < chunks.row_bytes * chunks.height)
    throw_damaged("TIFF", "its tags disagree on the size of a row");
  const auto convert = type() == SampleType::u8    ? convert_tiff_run<uint8_t>
                       : type() == SampleType::u16 ? convert_tiff_run<uint16_t>
                                                   : convert_tiff_run<float>;
  const size_t bytes = sample_bytes(type());
  // Neither takes memory until the file has shown that it holds texels.
  const auto chunk = std::make_unique_for_overwrite<std::byte[]>(chunks.bytes);
  Image image;
  for (uint32_t top = 0; top < height; top += std::min(chunks.height, height)) {
    const uint32_t rows = std::min(chunks.height, height - top);
    for (uint32_t left = 0; left < width; left += std::min(chunks.width, width)) {
      for (size_t c = 0; c < wanted.size(); ++c) {
        if (chunks.planar || c == 0)
          tiff.require(
              [&] { return chunks.read(left, top, rows, chunks.planar ? wanted[c] : 0, chunk.get()); });
        if (image.width() == 0) image = Image(width, height, static_cast<int>(wanted.size()), type());
        for (size_t y = 0; y < rows; ++y) {
          std::byte* to =
              &image.bytes()[((top + y) * image.row_samples() + left * wanted.size() + c) * bytes];
          convert({&chunk[y * chunks.row_bytes], static_cast<size_t>(chunks.planar ? 0 : wanted[c]), step,
                   std::min(chunks.width, width - left), to, wanted.size() * bytes, indexed && c == 0},
                  *this);
        }
      }
    }
  }
  return image;
}

}  // namespace weft
