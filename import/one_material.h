#pragma once

#include "import/input.h"

namespace weft {

// resolve_input(), for a user who has said that the input is one material. Where a folder's names give at
// most one, its images with no role are data in that, and not materials of their own.
[[nodiscard]] Input resolve_as_one_material(const std::vector<std::filesystem::path>& inputs,
                                            const InputOptions& options);

}  // namespace weft
