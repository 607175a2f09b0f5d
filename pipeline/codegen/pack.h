// Stores shuffled copies of a file's weights, and removes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/container/layouts.h"
#include "platform/outputs.h"

namespace weft {

// A layout's name, an architecture such as sm_89, "all", or "none". Throws std::invalid_argument for others.
[[nodiscard]] std::vector<container::Layout> parse_layouts(const std::vector<std::string>& words);

// The valid file `file` with exactly these layouts, and all else that it had.
[[nodiscard]] std::vector<uint8_t> with_layouts(container::Bytes file,
                                                const std::vector<container::Layout>& layouts);

// No less than what with_layouts() adds to a file of this model.
[[nodiscard]] size_t layout_bytes(const container::Model& model,
                                  const std::vector<container::Layout>& layouts);

// The layouts that a valid file stores. Throws std::runtime_error if one is not a shuffle of its weights.
[[nodiscard]] std::vector<std::string_view> stored_layouts(container::Bytes file,
                                                           const container::Model& model);

// `output` may be `input`. Returns the report. Errors are std::runtime_error and name the file.
[[nodiscard]] std::string pack(const std::filesystem::path& input, const std::filesystem::path& output,
                               const std::vector<container::Layout>& layouts, Replace replace, bool json);

}  // namespace weft
