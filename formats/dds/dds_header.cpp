#include "formats/dds/dds_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "formats/image/signature.h"

namespace weft {
namespace {

using FourCc = std::array<char, 4>;
constexpr FourCc kDx10{'D', 'X', '1', '0'};

enum DdsPixelFlag : uint32_t {
  kDdsAlphaPixels = 0x1,
  kDdsAlphaOnly = 0x2,
  kDdsFourCc = 0x4,
  kDdsPalette = 0x1838,  // Of 1, 2, 4 or 8 bits.
  kDdsRgb = 0x40,
  kDdsYuv = 0x200,
  kDdsPremultiplied = 0x8000,
  kDdsLuminance = 0x20000,
  kDdsBumpLuminance = 0x40000,
  kDdsBump = 0x80000,
  kDdsNormal = 0x80000000,  // NVIDIA's tools add this.
};

struct DdsFields {
  FourCc magic = {'D', 'D', 'S', ' '};
  uint32_t size = 124;
  uint32_t flags = 0xA1007;  // It has caps, a size, a pixel format, a mip count and a byte count.
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t pitch_or_bytes = 0;
  uint32_t depth = 0;
  uint32_t mips = 0;
  std::array<char, 44> reserved{};
  uint32_t pixel_size = 32;
  uint32_t pixel_flags = kDdsFourCc;
  FourCc four_cc{};
  uint32_t texel_bits = 0;
  std::array<uint32_t, 4> masks{};
  uint32_t caps = 0x401008;  // A texture with mips.
  uint32_t cube_or_volume = 0;
  std::array<uint32_t, 3> unused{};
};

struct Dx10Fields {
  uint32_t dxgi = 0;
  uint32_t dimension = 3;  // 2D
  uint32_t cube = 0;
  uint32_t array_size = 1;
  uint32_t alpha_mode = 0;
};

static_assert(sizeof(DdsFields) == 128 && sizeof(Dx10Fields) == 20);

struct DdsBlockName {
  uint32_t blocks;
  uint32_t dxgi;
  std::string_view four_cc = {};
  bool srgb = false;
  bool is_signed = false;
};

// The first that fits is written.
constexpr DdsBlockName kDdsBlockNames[] = {
    // clang-format off
    {1, 71, "DXT1"}, {1, 72, {}, true},            {1, 70},
    {2, 74, "DXT3"}, {2, 75, {}, true},            {2, 73, "DXT2"},
    {3, 77, "DXT5"}, {3, 78, {}, true},            {3, 76, "DXT4"}, {3, 76, "RXGB"},
    {4, 80, "BC4U"}, {4, 81, "BC4S", false, true}, {4, 79, "ATI1"},
    {5, 83, "ATI2"}, {5, 84, "BC5S", false, true}, {5, 82, "BC5U"}, {5, 82, "A2XY"},
    {6, 95},         {6, 96, {}, false, true},     {6, 94},
    {7, 98},         {7, 99, {}, true},            {7, 97},
    // clang-format on
};

// BC3's alpha is its most exact channel, so some tools move another there. They say which with a tag, in
// the place of the FourCC or of the bit count.
constexpr std::pair<std::string_view, std::string_view> kDdsSwizzles[] = {
    {"RXGB", "AGB"}, {"xGBR", "AGB"}, {"RxBG", "RAB"}, {"RBxG", "RAG"},
    {"xRBG", "GAB"}, {"RGxB", "RGA"}, {"xGxR", "AGZ"}, {"A2D5", "AGZ"}};

struct DdsTexelName {
  std::string_view fields;  // From the lowest bit up.
  FieldCoding coding;
  std::array<uint32_t, 4> dxgi;  // Typeless, sRGB, integer and depth formats have the same bits.
  uint32_t direct3d9 = 0;        // Older files have this number as their FourCC.
};

constexpr FieldCoding kUnorm = FieldCoding::unsigned_normalised;
constexpr FieldCoding kSnorm = FieldCoding::signed_normalised;
constexpr DdsTexelName kDdsTexelNames[] = {
    {"R32G32B32A32", FieldCoding::floating, {2}, 116},
    {"R32G32B32", FieldCoding::floating, {6}},
    {"R32G32", FieldCoding::floating, {16}, 115},
    {"R32", FieldCoding::floating, {41, 40}, 114},
    {"R16G16B16A16", FieldCoding::floating, {10}, 113},
    {"R16G16", FieldCoding::floating, {34}, 112},
    {"R16", FieldCoding::floating, {54}, 111},
    {"R11G11B10", FieldCoding::floating, {26}},
    {"R9G9B9E5", FieldCoding::shared_exponent, {67}},
    {"R16G16B16A16", kUnorm, {11, 12}, 36},
    {"R16G16", kUnorm, {35, 36}, 34},
    {"R16", kUnorm, {56, 55, 57}, 81},
    {"R10G10B10A2", kUnorm, {24, 23, 25}, 31},
    {"B10G10R10A2", kUnorm, {}, 35},
    {"R8G8B8A8", kUnorm, {28, 27, 29, 30}, 32},
    {"R8G8B8X8", kUnorm, {}, 33},
    {"B8G8R8A8", kUnorm, {87, 90, 91}, 21},
    {"B8G8R8X8", kUnorm, {88, 92, 93}, 22},
    {"B8G8R8", kUnorm, {}, 20},
    {"R8G8", kUnorm, {49, 48, 50}},
    {"R8A8", kUnorm, {}, 51},
    {"R8", kUnorm, {61, 60, 62}, 50},
    {"A8", kUnorm, {65}, 28},
    {"B5G6R5", kUnorm, {85}, 23},
    {"B5G5R5A1", kUnorm, {86}, 25},
    {"B4G4R4A4", kUnorm, {115}, 26},
    {"A4B4G4R4", kUnorm, {191}},
    {"R16G16B16A16", kSnorm, {13}, 110},
    {"R16G16", kSnorm, {37}, 64},
    {"R16", kSnorm, {58}},
    {"R8G8B8A8", kSnorm, {31}, 63},
    {"R8G8", kSnorm, {51}, 60},
    {"R8G8", kSnorm, {}, 117},
    {"R8", kSnorm, {63}},
};

template <class Fields>
Fields take_dds_fields(ByteReader& cursor) {
  Fields fields;
  std::memcpy(&fields, cursor.take(sizeof fields).data(), sizeof fields);
  return fields;
}

template <class Tag>
std::string_view dds_tag(const Tag& four_bytes) {
  return as_text(std::as_bytes(std::span(&four_bytes, 1)));
}

// Red alone is grey, and so is alpha alone.
TexelLayout dds_layout(int bytes, const std::array<BitField, 4>& rgba) {
  TexelLayout layout{bytes, {rgba.begin(), rgba.begin() + 3}};
  if (rgba[1].bits == 0 && rgba[2].bits == 0) layout.channels.resize(rgba[0].bits > 0 ? 1 : 0);
  if (rgba[3].bits > 0) layout.channels.push_back(rgba[3]);
  return layout;
}

DdsFormat named_dds_texels(const DdsTexelName& name) {
  std::array<BitField, 4> rgba{};
  int shift = 0;
  for (size_t at = 0; at < name.fields.size();) {
    const size_t channel = std::string_view("RGBA").find(name.fields[at++]);
    int bits = 0;
    while (at < name.fields.size() && name.fields[at] <= '9') bits = 10 * bits + name.fields[at++] - '0';
    if (channel < rgba.size()) rgba[channel] = {shift, bits, name.coding};
    shift += bits;
  }
  return {.is_signed = name.coding == kSnorm, .texels = dds_layout(shift / 8, rgba)};
}

DdsFormat named_dds_blocks(const DdsBlockName& name, const DdsFields& fields) {
  DdsFormat format{name.blocks, name.srgb, name.is_signed};
  const std::string_view tag = dds_tag(fields.four_cc);
  if (tag == "DXT2" || tag == "DXT4") format.alpha = StoredAlpha::premultiplied;
  if ((fields.pixel_flags & kDdsNormal) != 0 && name.blocks == 3) format.swizzle = "AGZ";
  if ((fields.pixel_flags & kDdsNormal) != 0 && name.blocks == 5) format.swizzle = "RGZ";
  for (const auto& [mark, swizzle] : kDdsSwizzles) {
    if (name.blocks == 3 && (mark == tag || mark == dds_tag(fields.texel_bits))) format.swizzle = swizzle;
  }
  return format;
}

DdsFormat dxgi_format(uint32_t dxgi, const DdsFields& fields) {
  for (const DdsBlockName& name : kDdsBlockNames) {
    if (name.dxgi == dxgi) return named_dds_blocks(name, fields);
  }
  for (const DdsTexelName& name : kDdsTexelNames) {
    if (dxgi != 0 && std::ranges::count(name.dxgi, dxgi) > 0) return named_dds_texels(name);
  }
  throw_unsupported(fmt::format("DDS with DXGI format {}", dxgi));
}

DdsFormat four_cc_format(const DdsFields& fields) {
  const std::string_view tag = dds_tag(fields.four_cc);
  const uint32_t number = little_endian(std::as_bytes(std::span(tag)));
  for (const DdsBlockName& name : kDdsBlockNames) {
    if (name.four_cc == tag) return named_dds_blocks(name, fields);
  }
  for (const DdsTexelName& name : kDdsTexelNames) {
    if (name.direct3d9 == number) return named_dds_texels(name);
  }
  const bool is_text = std::ranges::all_of(tag, [](char c) { return c >= ' ' && c <= '~'; });
  throw_unsupported("DDS with FourCC " + (is_text ? std::string(tag) : std::to_string(number)));
}

DdsFormat masked_format(const DdsFields& fields) {
  const auto has = [&](uint32_t flags) { return (fields.pixel_flags & flags) != 0; };
  if (has(kDdsPalette)) throw_unsupported("DDS with a palette");
  if (has(kDdsYuv)) throw_unsupported("DDS in YUV colour");
  uint32_t bits = fields.texel_bits;
  if (bits == 0 || bits > 32 || bits % 8 != 0)
    throw_damaged("DDS", fmt::format("it has {} bits a texel", bits));
  std::array<uint32_t, 4> masks = fields.masks;
  if (!has(kDdsAlphaPixels | kDdsAlphaOnly | kDdsBump)) masks[3] = 0;
  if (has(kDdsAlphaOnly) && !has(kDdsRgb | kDdsLuminance)) masks = {0, 0, 0, masks[3]};
  if (has(kDdsLuminance)) {
    // Some programs count only the luminance's bits, and some place the masks as for 32 bits.
    if (bits == 8 && masks[3] == 0xFF00) bits = 16;
    const uint32_t whole = UINT32_MAX >> (32 - bits);
    if (bits == 16 && masks[3] == 0xFF000000) masks[3] = 0xFF00;
    masks = {(masks[0] & whole) != 0 ? masks[0] : whole & ~masks[3], 0, 0, masks[3]};
  }
  const auto bytes = static_cast<int>(bits / 8);
  std::array<BitField, 4> rgba;
  for (size_t c = 0; c < rgba.size(); ++c) {
    rgba[c] = field_of_mask(masks[c], bytes, "DDS");
    const bool is_signed = has(kDdsBumpLuminance) ? c < 2 : has(kDdsBump) && (c < 3 || !has(kDdsAlphaPixels));
    if (is_signed) rgba[c].coding = kSnorm;
  }
  DdsFormat format{.is_signed = has(kDdsBump | kDdsBumpLuminance), .texels = dds_layout(bytes, rgba)};
  if (format.texels.channels.empty()) throw_damaged("DDS", "all its channel masks are empty");
  return format;
}

DdsFormat direct3d9_format(const DdsFields& fields) {
  // Some programs give a FourCC without its flag, and some the flag without a FourCC.
  constexpr uint32_t kMasked = kDdsAlphaOnly | kDdsRgb | kDdsLuminance | kDdsBumpLuminance | kDdsBump;
  const bool named = fields.four_cc != FourCc{} &&
                     ((fields.pixel_flags & kDdsFourCc) != 0 || (fields.pixel_flags & kMasked) == 0);
  DdsFormat format = named ? four_cc_format(fields) : masked_format(fields);
  if ((fields.pixel_flags & kDdsPremultiplied) != 0) format.alpha = StoredAlpha::premultiplied;
  return format;
}

DdsFormat dx10_format(const DdsFields& fields, const Dx10Fields& dx10) {
  enum AlphaMode : uint32_t { kPremultiplied = 2, kOpaque = 3, kModeBits = 7 };
  DdsFormat format = dxgi_format(dx10.dxgi, fields);
  if ((dx10.alpha_mode & kModeBits) == kPremultiplied) format.alpha = StoredAlpha::premultiplied;
  if ((dx10.alpha_mode & kModeBits) == kOpaque) format.alpha = StoredAlpha::padding;
  return format;
}

bool is_flat_dds(const DdsFields& fields, const Dx10Fields& dx10) {
  constexpr uint32_t kCubeOrVolume = 0x200 | 0x200000;
  constexpr uint32_t kHasDepth = 0x800000;
  constexpr uint32_t kDx10Cube = 4;
  constexpr uint32_t kDx10Volume = 4;
  const bool has_depth = (fields.flags & kHasDepth) != 0 || dx10.dimension == kDx10Volume;
  return (fields.cube_or_volume & kCubeOrVolume) == 0 && (dx10.cube & kDx10Cube) == 0 &&
         dx10.array_size <= 1 && (!has_depth || fields.depth <= 1);
}

}  // namespace

DdsHeader parse_dds_header(FileBytes file) {
  if (!as_text(file).starts_with("DDS ")) throw std::runtime_error("it is not a DDS file");
  ByteReader cursor(file, "DDS");
  const auto fields = take_dds_fields<DdsFields>(cursor);
  const auto dx10 = fields.four_cc == kDx10 ? take_dds_fields<Dx10Fields>(cursor) : Dx10Fields();
  if (!is_flat_dds(fields, dx10)) {
    throw std::runtime_error(
        "cube maps, volumes and arrays are not supported; save each face or slice as a plain texture");
  }
  const ImageInfo size = checked_image_info("DDS", fields.width, fields.height, 1, SampleType::u8);
  return {fields.four_cc == kDx10 ? dx10_format(fields, dx10) : direct3d9_format(fields),
          size.width,
          size.height,
          std::max(fields.mips, 1U),
          fields.pitch_or_bytes,
          cursor.rest()};
}

std::vector<std::byte> encode_dds_header(const DdsHeader& header, uint32_t top_mip_bytes) {
  const DdsFormat& format = header.format;
  const DdsBlockName* name = std::ranges::find_if(kDdsBlockNames, [&](const DdsBlockName& n) {
    return n.blocks == format.blocks && n.srgb == format.srgb && n.is_signed == format.is_signed;
  });
  if (name == std::end(kDdsBlockNames)) throw std::invalid_argument("DDS has no such format");
  DdsFields fields;
  fields.width = header.width;
  fields.height = header.height;
  fields.pitch_or_bytes = top_mip_bytes;
  fields.mips = header.mips;
  std::ranges::copy(kSignature, fields.reserved.begin());
  fields.four_cc = kDx10;
  std::ranges::copy(name->four_cc, fields.four_cc.begin());
  const Dx10Fields dx10{name->dxgi};
  std::vector<std::byte> bytes(sizeof fields + sizeof dx10);
  std::memcpy(bytes.data(), &fields, sizeof fields);
  std::memcpy(&bytes[sizeof fields], &dx10, sizeof dx10);
  if (fields.four_cc != kDx10) bytes.resize(sizeof fields);
  return bytes;
}

}  // namespace weft
