// Files of each format version. They, and the figures here, are never changed or made again.
#include "tests/support/fixtures.h"

#include "formats/container/crc32c.h"
#include "tests/support/open_material.h"
#include "weft/gpu.h"

namespace weft::test {
namespace {

struct Frozen {
  const char* name;
  uint32_t file;
  uint32_t description;
  uint32_t codes;
  uint32_t gpu_buffer;  // Shaders that were generated earlier read these bytes.
};

constexpr std::array kFrozen{
    Frozen{"v1/cell", 0xCA501EC2, 0xD38DFDB1, 0x22D895B9, 0xFA7B8006},
    Frozen{"v1/uniform", 0xCF0BAEA9, 0xDB03C0E3, 0xCFF8E6B2, 0xD57A1EA7},
    Frozen{"v1/mixed", 0xCB2EAD6E, 0xC15288CA, 0x403D79CE, 0x13619675},
    Frozen{"v1/plain", 0x034C741C, 0x694365A5, 0x5FC04B95, 0x40223BAC},
    Frozen{"v1/same-shape", 0xB77A71E6, 0x5B1AD090, 0x73D5EBDD, 0x7BFD3CDE},
    Frozen{"v1/extreme", 0x91BA75D3, 0x05DE5CC9, 0x8F8B9A9B, 0x7CCE509B},
    Frozen{"v2/tiled", 0xB15589FD, 0x5524E948, 0xBCF0BB0C, 0xA7E658E7},
    Frozen{"v2/blended", 0x69F70D41, 0xDB579800, 0x7E7219E6, 0xE33A4A03},
    Frozen{"v2/plain", 0xFC8FCC21, 0xE0EEA56A, 0xE4076166, 0xD9FB2B32},
    Frozen{"v2/extreme", 0x56B11428, 0xE6A5CCC8, 0x0ED51F01, 0xCEEDFF89},
};

struct Digest {
  uint32_t crc = 0;

  void add_bytes(const void* bytes, size_t size) {
    crc = container::crc32c({static_cast<const uint8_t*>(bytes), size}, crc);
  }
  template <class... Values>
  void add(Values... values) {
    (add_bytes(&values, sizeof values), ...);
  }
};

uint32_t description_digest(const weft_material* material) {
  Digest digest;
  weft_material_info info{};
  weft_get_material_info(material, &info);
  digest.add_bytes(info.name, std::strlen(info.name));
  digest.add(info.width, info.height, info.mip_count, info.wrap_x, info.wrap_y, info.psnr);
  weft_map_info map{};
  for (uint32_t m = 0; weft_get_map_info(material, m, &map) == WEFT_OK; ++m) {
    digest.add_bytes(map.name, std::strlen(map.name));
    digest.add(map.channel_count, map.source_format, map.normal_convention, map.block_format,
               map.alpha_cutoff, map.psnr);
  }
  weft_channel_info channel{};
  for (uint32_t c = 0; weft_get_channel_info(material, c, &channel) == WEFT_OK; ++c) {
    // To a hundredth, as a curve's last bits are the maths library's.
    digest.add(channel.role, channel.is_srgb, channel.storage,
               static_cast<int>(100 * channel.min_value + 0.25F),
               static_cast<int>(100 * channel.max_value + 0.25F));
  }
  return digest.crc;
}

uint32_t codes_digest(const OpenMaterial& material) {
  Digest digest;
  weft_region region{};
  for (uint32_t mip = 0; weft_get_mip_region(material.get(), mip, &region) == WEFT_OK; ++mip) {
    const std::vector<uint16_t> codes = decode<uint16_t>(material, region);
    digest.add_bytes(codes.data(), 2 * codes.size());
  }
  return digest.crc;
}

uint32_t gpu_buffer_digest(const weft_material* material) {
  constexpr uint32_t kFirstSixLayouts = 63;
  size_t size = 0;
  weft_write_gpu_buffer(material, kFirstSixLayouts, 0, nullptr, 0, &size);
  std::vector<uint8_t> buffer(size);
  EXPECT_EQ(weft_write_gpu_buffer(material, kFirstSixLayouts, 0, buffer.data(), size, &size), WEFT_OK);
  return container::crc32c(buffer);
}

TEST(FrozenFixtures, DecodeToTheSameBitsOnEveryVectorTarget) {
  for (const Frozen& frozen : kFrozen) {
    SCOPED_TRACE(frozen.name);
    const std::vector<uint8_t> file = read_fixture(std::string(frozen.name) + ".weft");
    EXPECT_EQ(container::crc32c(file), frozen.file);
    const OpenMaterial best = open_material(file);
    EXPECT_EQ(description_digest(best.get()), frozen.description);
    EXPECT_EQ(gpu_buffer_digest(best.get()), frozen.gpu_buffer);
    for (int target = WEFT_TARGET_SCALAR; target <= WEFT_TARGET_NEON_DOT; ++target) {
      if (weft_target_supported(static_cast<weft_target>(target)) == 0) continue;
      EXPECT_EQ(codes_digest(open_material(file, static_cast<weft_target>(target))), frozen.codes) << target;
    }
  }
}

}  // namespace
}  // namespace weft::test
