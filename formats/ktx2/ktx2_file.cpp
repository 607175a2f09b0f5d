// Written from Khronos's KTX 2.0 and Data Format specifications.
#include "formats/ktx2/ktx2_file.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "formats/container/blocks.h"
#include "formats/files.h"
#include "formats/image/signature.h"

namespace weft {
namespace {

constexpr std::string_view kKtxIdentifier = "\xABKTX 20\xBB\r\n\x1A\n";
constexpr size_t kKtxHeaderBytes = 80;
constexpr size_t kKtxLevelEntryBytes = 24;
constexpr uint32_t kKtxZstandard = 2;
// BCn is nearly noise, so higher levels gain little and take far longer.
constexpr int kKtxZstdLevel = 9;

// A sample's channel, and the qualifiers that share its byte.
constexpr uint8_t kSampleAlpha = 15;
constexpr uint8_t kSampleLinear = 0x10;
constexpr uint8_t kSampleFloat = 0x80;

struct KtxFormat {
  uint32_t blocks = 0;
  uint32_t vulkan = 0;
  uint32_t vulkan_srgb = 0;
  uint8_t color_model = 0;
  size_t sample_count = 0;  // They share a block's bits equally.
  std::array<uint8_t, 2> samples{};
};

// BC1 is the kind that has alpha, as it is in Direct3D.
constexpr KtxFormat kKtxFormats[] = {
    {1, 133, 134, 128, 1, {1}},  {3, 137, 138, 130, 2, {kSampleAlpha, 0}}, {4, 139, 0, 131, 1, {0}},
    {5, 141, 0, 132, 2, {0, 1}}, {6, 143, 0, 133, 1, {kSampleFloat}},      {7, 145, 146, 134, 1, {0}}};

struct KtxBytes : std::vector<std::byte> {
  void add(FileBytes more) { insert(end(), more.begin(), more.end()); }
  void add_text(std::string_view text) { add(std::as_bytes(std::span(text))); }
  void add_numbers(int bits, std::initializer_list<uint64_t> numbers) {
    for (const uint64_t number : numbers) {
      for (int shift = 0; shift < bits; shift += 8) push_back(static_cast<std::byte>(number >> shift));
    }
  }
};

KtxBytes data_format_descriptor(const KtxFormat& format, bool srgb) {
  constexpr uint64_t kVersion = 2;
  constexpr uint64_t kBt709 = 1;
  constexpr uint64_t kLinearTransfer = 1;
  constexpr uint64_t kSrgbTransfer = 2;
  const bool floats = format.samples[0] == kSampleFloat;
  const uint64_t block_bytes = container::block_bytes(format.blocks);
  const uint64_t length = 24 + 16 * format.sample_count;
  KtxBytes bytes;
  bytes.add_numbers(32, {4 + length, 0});  // The whole length; Khronos's basic descriptor.
  bytes.add_numbers(16, {kVersion, length});
  // Data that is not colour has no primaries. The last byte says that alpha is straight.
  bytes.add_numbers(
      8, {format.color_model, srgb || floats ? kBt709 : 0, srgb ? kSrgbTransfer : kLinearTransfer, 0});
  bytes.add_numbers(8, {3, 3, 0, 0});  // A block's sides, less one.
  bytes.add_numbers(64, {block_bytes});
  const uint64_t sample_bits = 8 * block_bytes / format.sample_count;
  for (size_t s = 0; s < format.sample_count; ++s) {
    const uint64_t channel = format.samples[s];
    bytes.add_numbers(16, {s * sample_bits});
    bytes.add_numbers(8,
                      {sample_bits - 1, srgb && channel == kSampleAlpha ? channel | kSampleLinear : channel});
    // Its place in the block, and the values that stand for 0 and 1.
    bytes.add_numbers(32, {0, 0, floats ? std::bit_cast<uint32_t>(1.0F) : UINT32_MAX});
  }
  return bytes;
}

KtxBytes writer_entry() {
  const std::string entry = std::string("KTXwriter") + '\0' + std::string(kSignature) + '\0';
  KtxBytes bytes;
  bytes.add_numbers(32, {entry.size()});
  bytes.add_text(entry);
  bytes.resize((bytes.size() + 3) / 4 * 4);
  return bytes;
}

std::vector<std::byte> zstd_frame(std::span<const uint8_t> level) {
  std::vector<std::byte> frame(ZSTD_compressBound(level.size()));
  const size_t size = ZSTD_compress(frame.data(), frame.size(), level.data(), level.size(), kKtxZstdLevel);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

}  // namespace

std::vector<std::byte> encode_ktx2(const BlockTexture& texture) {
  const KtxFormat* format = std::ranges::find(kKtxFormats, texture.format, &KtxFormat::blocks);
  if (format == std::end(kKtxFormats) || texture.is_signed || (texture.srgb && format->vulkan_srgb == 0))
    throw std::invalid_argument("Weft writes no such format as KTX2");
  const KtxBytes descriptor = data_format_descriptor(*format, texture.srgb);
  const KtxBytes entries = writer_entry();
  const uint64_t descriptor_at = kKtxHeaderBytes + kKtxLevelEntryBytes * texture.mips;
  const uint64_t entries_at = descriptor_at + descriptor.size();
  std::vector<std::vector<std::byte>> frames(texture.mips);
  uint64_t end = entries_at + entries.size();
  for (int mip = 0; mip < texture.mips; ++mip) {
    frames[mip] = zstd_frame(texture.level(mip));
    end += frames[mip].size();
  }

  KtxBytes file;
  file.reserve(end);
  file.add_text(kKtxIdentifier);
  file.add_numbers(32, {texture.srgb ? format->vulkan_srgb : format->vulkan, 1});
  // No depth, no layers and one face.
  file.add_numbers(32,
                   {static_cast<uint64_t>(texture.width), static_cast<uint64_t>(texture.height), 0, 0, 1});
  file.add_numbers(
      32, {frames.size(), kKtxZstandard, descriptor_at, descriptor.size(), entries_at, entries.size()});
  file.add_numbers(64, {0, 0});  // zstd has no global data.
  // The index starts with the largest mip, and the data with the smallest.
  for (int mip = 0; mip < texture.mips; ++mip) {
    end -= frames[mip].size();
    file.add_numbers(64, {end, frames[mip].size(), texture.level(mip).size()});
  }
  file.add(descriptor);
  file.add(entries);
  for (int mip = texture.mips - 1; mip >= 0; --mip) file.add(frames[mip]);
  return file;
}

}  // namespace weft
