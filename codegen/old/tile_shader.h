// The compute shader that decodes a list of tiles to BC4, BC5 and BC7 blocks. docs/tile-shaders.md describes
// it.
#pragma once

#include "codegen/old/printer.h"

namespace weft::codegen {

// `decoder` has its name and header. The target is GLSL or HLSL.
[[nodiscard]] File tile_shader(Target target, const Printer& printer, const Generated& decoder);

}  // namespace weft::codegen
