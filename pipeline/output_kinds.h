// Each kind of file that a command writes, and how an earlier one is known.
#pragma once

#include "platform/outputs.h"

namespace weft {

extern const OutputKind kWeftOutput;   // Even a damaged one, if its signature is left.
extern const OutputKind kImageOutput;  // Images take their sources' names, so only signed ones count.
extern const OutputKind kCodeOutput;
extern const OutputKind kPageOutput;
extern const OutputKind kManifestOutput;  // Any manifest, since Weft's own have no mark.
extern const OutputKind kDepfileOutput;
extern const OutputKind kModelOutput;
extern const OutputKind kStandardModelOutput;  // One that `decompress` wrote.
extern const OutputKind kModelBufferOutput;    // Any file: it has no header, and a name that only Weft uses.

}  // namespace weft
