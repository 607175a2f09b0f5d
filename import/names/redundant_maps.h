// Downloads hold the same data several times over. These choose the copy to keep.
#pragma once

#include <vector>

#include "import/names/name_groups.h"
#include "import/source.h"

namespace weft {

struct Candidate {
  NamedFile named;
  MapSource source;   // With mip 0's header read, unless there is an error.
  std::string error;  // Why the header could not be read.
};

// Keeps one of a map's formats, levels of detail and normal conventions.
void drop_other_versions(std::vector<Candidate>& maps, NormalConvention preferred, const ImageProbe& probe,
                         Notes& notes);

// Keeps one copy of each role that a packed map holds.
void drop_repeated_channels(std::vector<Candidate>& maps, Notes& notes);

}  // namespace weft
