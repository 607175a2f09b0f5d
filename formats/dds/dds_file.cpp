#include "formats/dds/dds_file.h"

#include <fmt/core.h>

#include "formats/container/blocks.h"
#include "formats/image/image_codec.h"
#include "formats/image/signature.h"
#include "material/material.h"

namespace weft {
namespace {

using FourCc = std::array<char, 4>;
constexpr FourCc kDdsMagic{'D', 'D', 'S', ' '};
constexpr FourCc kExtended{'D', 'X', '1', '0'};
constexpr uint32_t kHasFourCc = 4;

struct DdsHeader {
  FourCc magic = kDdsMagic;
  uint32_t size = 124;
  uint32_t flags = 0xA1007;  // It has caps, a size, a pixel format, a mip count and a byte count.
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t top_mip_bytes = 0;
  uint32_t depth = 0;
  uint32_t mips = 0;
  std::array<char, 44> reserved{};
  uint32_t format_size = 32;
  uint32_t format_flags = kHasFourCc;
  FourCc four_cc{};
  std::array<uint32_t, 5> masks{};
  uint32_t caps = 0x401008;  // A texture with mips.
  uint32_t cube_or_volume = 0;
  std::array<uint32_t, 3> unused{};
};

struct DdsExtension {
  uint32_t dxgi = 0;
  uint32_t dimension = 3;  // 2D
  uint32_t cube = 0;
  uint32_t array_size = 1;
  uint32_t alpha_mode = 0;
};

static_assert(sizeof(DdsHeader) == 128 && sizeof(DdsExtension) == 20);

struct DdsFormat {
  uint32_t format;
  uint32_t dxgi;
  std::string_view four_cc = {};
  bool srgb = false;
  bool is_signed = false;
};

// The first that fits is written. Those at the end are other names for the same blocks.
constexpr DdsFormat kDdsFormats[] = {{1, 71, "DXT1"}, {1, 72, {}, true},
                                     {2, 74, "DXT3"}, {2, 75, {}, true},
                                     {3, 77, "DXT5"}, {3, 78, {}, true},
                                     {4, 80, "ATI1"}, {4, 81, "BC4S", false, true},
                                     {5, 83, "ATI2"}, {5, 84, "BC5S", false, true},
                                     {6, 95},         {6, 96, {}, false, true},
                                     {7, 98},         {7, 99, {}, true},
                                     {1, 70},         {2, 73},
                                     {3, 76},         {4, 79, "BC4U"},
                                     {5, 82, "BC5U"}, {6, 94},
                                     {7, 97}};

template <class Part>
Part take_part(std::span<const std::byte>& rest) {
  if (rest.size() < sizeof(Part)) throw_truncated("DDS");
  const auto part = container::load<Part>(reinterpret_cast<const uint8_t*>(rest.data()));
  rest = rest.subspan(sizeof(Part));
  return part;
}

const DdsFormat& find_dds_format(const DdsHeader& header, const DdsExtension& extension) {
  for (const DdsFormat& format : kDdsFormats) {
    const bool named = format.four_cc == std::string_view(header.four_cc.data(), 4);
    if ((header.format_flags & kHasFourCc) != 0 && (named || format.dxgi == extension.dxgi)) return format;
  }
  throw std::runtime_error("it does not hold BC1 to BC7 blocks; save it in one of those formats");
}

}  // namespace

size_t BlockTexture::offset(int mip) const {
  return container::block_bytes(format) * container::block_count(width, height, 0, mip);
}

std::string block_format_name(uint32_t format) {
  return fmt::format("BC{}{}", format, format == 6 ? "H" : "");
}

std::vector<std::byte> encode_dds(const BlockTexture& texture) {
  const DdsFormat* format =
      std::find_if(std::begin(kDdsFormats), std::end(kDdsFormats), [&](const DdsFormat& f) {
        return f.format == texture.format && f.srgb == texture.srgb && f.is_signed == texture.is_signed;
      });
  if (format == std::end(kDdsFormats)) throw std::invalid_argument("DDS has no such format");
  DdsHeader header;
  header.width = texture.width;
  header.height = texture.height;
  header.top_mip_bytes = static_cast<uint32_t>(texture.offset(1));
  header.mips = texture.mips;
  std::ranges::copy(kSignature, header.reserved.begin());
  header.four_cc = kExtended;
  std::copy(format->four_cc.begin(), format->four_cc.end(), header.four_cc.begin());
  const DdsExtension extension{format->dxgi};
  const size_t start = sizeof header + (format->four_cc.empty() ? sizeof extension : 0);
  std::vector<std::byte> file(start + texture.blocks.size());
  std::memcpy(file.data(), &header, sizeof header);
  std::memcpy(file.data() + sizeof header, &extension, start - sizeof header);
  std::memcpy(file.data() + start, texture.blocks.data(), texture.blocks.size());
  return file;
}

BlockTexture parse_dds(std::span<const std::byte> file) {
  constexpr uint32_t kCubeOrVolume = 0x200 | 0x200000;
  constexpr uint32_t kExtendedCube = 4;
  constexpr uint32_t kExtendedVolume = 4;
  if (!as_text(file).starts_with("DDS ")) throw std::runtime_error("it is not a DDS file");
  const auto header = take_part<DdsHeader>(file);
  const auto extension = header.four_cc == kExtended ? take_part<DdsExtension>(file) : DdsExtension();
  if ((header.cube_or_volume & kCubeOrVolume) != 0 || (extension.cube & kExtendedCube) != 0 ||
      extension.dimension == kExtendedVolume || extension.array_size > 1) {
    throw std::runtime_error("it is a cube map, a volume or an array; save each map as a plain texture");
  }
  const DdsFormat& format = find_dds_format(header, extension);
  const ImageInfo info = checked_image_info("DDS", header.width, header.height, 4, SampleType::u8);
  if (header.mips > static_cast<uint32_t>(mip_count(info.width, info.height)))
    throw_damaged("DDS", "it has more mips than its size allows");
  BlockTexture texture{format.format,
                       format.srgb,
                       format.is_signed,
                       info.width,
                       info.height,
                       std::max(1, static_cast<int>(header.mips)),
                       {}};
  const size_t size = texture.offset(texture.mips);
  if (file.size() < size) throw_truncated("DDS");
  const auto* blocks = reinterpret_cast<const uint8_t*>(file.data());
  texture.blocks.assign(blocks, blocks + size);
  return texture;
}

}  // namespace weft
