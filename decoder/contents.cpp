#include "decoder/contents.h"

#include "decoder/api/open_material.h"

namespace weft::decoder {

const container::Model& model_of(const weft_material& material) { return material.runtime.model; }

const container::Sections& sections_of(const weft_material& material) { return material.sections; }

}  // namespace weft::decoder
