// What an open material's file says, for Weft's own tools. The results live as long as the material.
#pragma once

#include "formats/container/sections.h"
#include "weft/decoder.h"

namespace weft::decoder {

[[nodiscard]] const container::Model& model_of(const weft_material& material);
[[nodiscard]] const container::Sections& sections_of(const weft_material& material);

}  // namespace weft::decoder
