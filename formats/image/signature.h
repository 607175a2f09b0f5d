// Weft names itself in the images that it writes, so that it can tell them from an artist's.
#pragma once

#include <string_view>

namespace weft {

inline constexpr std::string_view kSignature = "Weft neural texture compression";

}  // namespace weft
