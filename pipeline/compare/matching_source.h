#pragma once

#include "import/input.h"
#include "pipeline/weft_file.h"

namespace weft {

// The input's material that the file was made from, with its maps in the file's order. Throws
// std::runtime_error, which names the first difference, if it has none. `path` is the file's.
[[nodiscard]] Material load_matching_source(const Input& input, const WeftFile& file,
                                            const std::filesystem::path& path,
                                            std::vector<std::string>& warnings);

}  // namespace weft
