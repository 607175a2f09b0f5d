#pragma once

#include <functional>

#include "import/names/name_groups.h"
#include "import/source.h"

namespace weft {

// probe_image(), or what remembers its results.
using HeaderReader = std::function<ImageInfo(const ImageSource&)>;

// The material that a group's names and headers describe. Of a pair of normal maps it takes the
// `preferred` one. A header that cannot be read sets the result's error.
[[nodiscard]] MaterialSource describe_group(const FileGroup& group, NormalConvention preferred,
                                            const HeaderReader& read_header, Notes& notes);

}  // namespace weft
