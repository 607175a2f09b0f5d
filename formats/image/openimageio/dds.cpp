#include "formats/image/openimageio/dds.h"

#include <fmt/core.h>

#include <cstring>

namespace weft {
namespace {

using OIIO::TypeDesc;

// Offsets in the header, and in the DX10 header that may follow it.
constexpr size_t kHeight = 12;
constexpr size_t kWidth = 16;
constexpr size_t kFourCc = 84;
constexpr size_t kBitCount = 88;
constexpr size_t kRedMask = 92;
constexpr size_t kCaps2 = 112;
constexpr size_t kHeaderEnd = 128;
constexpr size_t kDxgiFormat = 128;
constexpr size_t kMiscFlags = 136;
constexpr size_t kArraySize = 140;
constexpr size_t kDx10End = 148;

struct PlainFormat {
  uint32_t dxgi;
  uint32_t direct3d9;  // Older files have this number as their FourCC.
  int channels;
  TypeDesc::BASETYPE type;
  std::string_view swizzle = "";
};

constexpr uint32_t kDxgiGrey16 = 56;
constexpr PlainFormat kPlainFormats[] = {
    {2, 116, 4, TypeDesc::FLOAT},          {6, 0, 3, TypeDesc::FLOAT},
    {10, 113, 4, TypeDesc::HALF},          {11, 36, 4, TypeDesc::UINT16},
    {16, 115, 2, TypeDesc::FLOAT},         {28, 0, 4, TypeDesc::UINT8},
    {29, 0, 4, TypeDesc::UINT8},           {34, 112, 2, TypeDesc::HALF},
    {35, 0, 2, TypeDesc::UINT16},          {41, 114, 1, TypeDesc::FLOAT},
    {49, 0, 2, TypeDesc::UINT8},           {54, 111, 1, TypeDesc::HALF},
    {kDxgiGrey16, 0, 1, TypeDesc::UINT16}, {61, 0, 1, TypeDesc::UINT8},
    {65, 0, 1, TypeDesc::UINT8},           {87, 0, 4, TypeDesc::UINT8, "BGRA"},
    {88, 0, 4, TypeDesc::UINT8, "BGR"},    {91, 0, 4, TypeDesc::UINT8, "BGRA"},
    {93, 0, 4, TypeDesc::UINT8, "BGR"}};

// Each covers the typeless, plain and sRGB DXGI formats from `first` to `last`, whose blocks are alike.
struct BlockFormat {
  uint32_t first;
  uint32_t last;
  std::string_view four_cc;
  uint32_t dxgi = 0;  // For those that have no FourCC of their own.
};

constexpr BlockFormat kBlockFormats[] = {{70, 72, "DXT1"},     {73, 75, "DXT3"},    {76, 78, "DXT5"},
                                         {79, 80, "ATI1"},     {82, 83, "ATI2"},    {94, 95, "DX10", 95},
                                         {96, 96, "DX10", 96}, {97, 99, "DX10", 98}};

uint32_t field(Bytes file, size_t offset) {
  if (file.size() < offset + 4) throw_truncated("DDS");
  return little_endian(file.subspan(offset, 4));
}

bool has_dx10_header(Bytes file) {
  return field(file, kFourCc) == little_endian(std::as_bytes(std::span("DX10", 4)));
}

void check_flat(Bytes file) {
  constexpr uint32_t kCubeOrVolume = 0x200 | 0x200000;
  constexpr uint32_t kDx10Cube = 4;
  if ((field(file, kCaps2) & kCubeOrVolume) != 0 ||
      (has_dx10_header(file) &&
       ((field(file, kMiscFlags) & kDx10Cube) != 0 || field(file, kArraySize) > 1))) {
    throw std::runtime_error(
        "cube maps, volumes and arrays are not supported; save each face or slice as an image");
  }
}

}  // namespace

std::optional<PlainDds> find_plain_dds(Bytes file) {
  check_flat(file);
  const bool dx10 = has_dx10_header(file);
  const uint32_t four_cc = field(file, kFourCc);
  const bool grey16 = four_cc == 0 && field(file, kBitCount) == 16 && field(file, kRedMask) == 0xFFFF;
  const uint32_t dxgi = dx10 ? field(file, kDxgiFormat) : grey16 ? kDxgiGrey16 : 0;
  const size_t start = dx10 ? kDx10End : kHeaderEnd;
  if (file.size() < start) throw_truncated("DDS");
  for (const PlainFormat& format : kPlainFormats) {
    if (format.dxgi != dxgi && (four_cc == 0 || format.direct3d9 != four_cc)) continue;
    return PlainDds{field(file, kWidth), field(file, kHeight), format.channels,
                    format.type,         format.swizzle,       file.subspan(start)};
  }
  return std::nullopt;
}

std::vector<std::byte> with_known_dds_format(Bytes file) {
  std::vector<std::byte> copy(file.begin(), file.end());
  if (!has_dx10_header(file)) return copy;
  const uint32_t dxgi = field(file, kDxgiFormat);
  for (const BlockFormat& format : kBlockFormats) {
    if (dxgi < format.first || dxgi > format.last) continue;
    std::memcpy(&copy[kFourCc], format.four_cc.data(), 4);
    copy[kDxgiFormat] = static_cast<std::byte>(format.dxgi);
    if (format.dxgi == 0) copy.erase(copy.begin() + kHeaderEnd, copy.begin() + kDx10End);
    return copy;
  }
  throw std::runtime_error(
      fmt::format("DDS with DXGI format {} is not supported; save it as unsigned BCn or as PNG", dxgi));
}

}  // namespace weft
