#pragma once

#include "formats/name_groups.h"
#include "formats/source.h"

namespace weft {

// The material that a group's names and headers describe. Of a pair of normal maps it takes the
// `preferred` one. A header that cannot be read sets the result's error.
[[nodiscard]] MaterialSource describe_group(const FileGroup& group, NormalConvention preferred,
                                            FallbackReader fallback, Notes& notes);

}  // namespace weft
