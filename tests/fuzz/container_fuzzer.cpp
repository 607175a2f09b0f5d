#include <algorithm>
#include <array>
#include <cstdlib>

#include "tests/support/checksums.h"
#include "weft/streaming.h"

namespace {

constexpr uint32_t kSide = 5;
using Texels = std::array<float, kSide * kSide * WEFT_MAX_CHANNELS>;

// The far corner, where a wrong size would reach outside the file.
Texels decode_corner(const weft_material* material, uint32_t mip) {
  weft_region region{};
  weft_get_mip_region(material, mip, &region);
  region.x = region.width - std::min(region.width, kSide);
  region.y = region.height - std::min(region.height, kSide);
  region.width -= region.x;
  region.height -= region.y;
  Texels texels{};
  if (weft_decode(material, &region, WEFT_FORMAT_F32, texels.data(), 0, sizeof texels) != WEFT_OK)
    std::abort();
  return texels;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint8_t> file(data, data + size);
  weft::test::repair_checksums(file);
  weft_material* partial = nullptr;
  if (weft_open_partial(file.data(), size, WEFT_TARGET_BEST, &partial, nullptr) == WEFT_OK) {
    weft_tier_info tier{};
    for (uint32_t mip = 0; weft_get_mip_tier(partial, mip, &tier) == WEFT_OK; ++mip) {
      if (tier.is_attached != 0) decode_corner(partial, mip);
    }
  }
  weft_close(partial);

  weft_material* scalar = nullptr;
  weft_material* best = nullptr;
  if (weft_open(file.data(), size, WEFT_TARGET_SCALAR, &scalar, nullptr) != WEFT_OK) return 0;
  weft_open(file.data(), size, WEFT_TARGET_BEST, &best, nullptr);
  weft_material_info info{};
  weft_get_material_info(scalar, &info);
  for (uint32_t mip = 0; mip < info.mip_count; ++mip) {
    if (decode_corner(scalar, mip) != decode_corner(best, mip)) std::abort();
  }
  weft_close(scalar);
  weft_close(best);
  return 0;
}
