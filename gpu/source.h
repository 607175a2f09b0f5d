// Device code as text, and the cards that it is compiled for.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::gpu {

// Every failure in this folder.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Kind { kCuda, kHip, kEmulated };

// The values are those of WEFT_MATRIX_UNIT in warp.h.
enum class MatrixUnit { kNone, kSm75, kSm80, kGfx90a, kGfx942, kGfx11, kGfx12 };

// "cuda", "hip", "emulated"; and "none", "sm75", "sm80", "gfx90a", "gfx942", "gfx11", "gfx12".
[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::string_view name_of(MatrixUnit unit);

// What warp.h makes of an architecture, such as "sm_89" or "gfx90a:xnack-".
struct Architecture {
  Kind kind;
  int wave_size;
  MatrixUnit matrix_unit;
};
// Throws if the name is neither NVIDIA's nor AMD's.
[[nodiscard]] Architecture describe_architecture(std::string_view name);

struct Header {
  std::string name;  // As an #include spells it.
  std::string text;
};

// C++17, with no system headers. It may include "gpu/warp.h", "gpu/warp_half.h" and `headers`.
struct Source {
  std::string text;
  std::vector<Header> headers = {};
  std::vector<std::string> definitions = {};  // NAME or NAME=VALUE.
};

// The text of gpu/warp.h, gpu/warp_half.h and gpu/warp_rows.h. Pasted in that order, they include nothing.
[[nodiscard]] std::string_view warp_header_text();
[[nodiscard]] std::string_view warp_half_header_text();
[[nodiscard]] std::string_view warp_rows_header_text();
// The source's own headers, and the warp headers.
[[nodiscard]] std::vector<Header> all_headers(const Source& source);

}  // namespace weft::gpu
