#include "gpu/source.h"

#include <embedded/kWarpHalfHeader.h>
#include <embedded/kWarpHeader.h>
#include <embedded/kWarpRowsHeader.h>

#include <array>
#include <charconv>

namespace weft::gpu {
namespace {

MatrixUnit amd_matrix_unit(std::string_view chip) {
  if (chip == "90a") return MatrixUnit::kGfx90a;
  if (chip == "940" || chip == "941" || chip == "942" || chip == "950") return MatrixUnit::kGfx942;
  if (chip.starts_with("11")) return MatrixUnit::kGfx11;
  return chip == "1200" || chip == "1201" ? MatrixUnit::kGfx12 : MatrixUnit::kNone;
}

}  // namespace

std::string_view name_of(Kind kind) {
  return std::array{"cuda", "hip", "emulated"}[static_cast<size_t>(kind)];
}

std::string_view name_of(MatrixUnit unit) {
  return std::array{"none", "sm75", "sm80", "gfx90a", "gfx942", "gfx11", "gfx12"}[static_cast<size_t>(unit)];
}

Architecture describe_architecture(std::string_view name) {
  int version = 0;
  if (name.starts_with("sm_") &&
      std::from_chars(name.data() + 3, name.data() + name.size(), version).ec == std::errc()) {
    return {Kind::kCuda, 32,
            version >= 80   ? MatrixUnit::kSm80
            : version >= 75 ? MatrixUnit::kSm75
                            : MatrixUnit::kNone};
  }
  if (name.starts_with("gfx")) {
    const std::string_view chip = name.substr(0, name.find(':')).substr(3);
    if (chip.size() == 3 || chip.size() == 4)
      return {Kind::kHip, chip.size() == 3 ? 64 : 32, amd_matrix_unit(chip)};
  }
  throw Error(std::string(name) + " is not a GPU architecture; name one such as sm_89 or gfx1100");
}

std::string_view warp_header_text() { return embedded::kWarpHeader; }
std::string_view warp_half_header_text() { return embedded::kWarpHalfHeader; }
std::string_view warp_rows_header_text() { return embedded::kWarpRowsHeader; }

std::vector<Header> all_headers(const Source& source) {
  std::vector<Header> headers = source.headers;
  headers.push_back({"gpu/warp.h", std::string(embedded::kWarpHeader)});
  headers.push_back({"gpu/warp_half.h", std::string(embedded::kWarpHalfHeader)});
  return headers;
}

}  // namespace weft::gpu
