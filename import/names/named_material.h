#pragma once

#include "import/names/name_groups.h"
#include "import/source.h"

namespace weft {

// The material that a group's names and headers describe. Of a pair of normal maps it takes the
// `preferred` one. A header that cannot be read sets the result's error.
[[nodiscard]] MaterialSource describe_group(const FileGroup& group, NormalConvention preferred,
                                            const ImageProbe& probe, Notes& notes);

// For a normal map whose name has this word for its role, and states no convention.
[[nodiscard]] bool is_directx_word(std::string_view word);

}  // namespace weft
