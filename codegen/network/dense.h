// A layer's product, in the way that suits its size, the precision and the target.
#pragma once

#include "codegen/network/body.h"

namespace weft::codegen::network {

// Whether the layer, with an input of that many lanes, runs on a card's matrix unit in a kernel.
[[nodiscard]] bool suits_matrix_unit(const split::Dense& layer, int input_width,
                                     const NetworkOptions& options);

// A layer with several matrices takes the one that the variable `turn` names.
[[nodiscard]] Lanes write_dense(Body& body, const split::Dense& layer, const Lanes& input);

}  // namespace weft::codegen::network
