#pragma once

#include "encoder/kernels.h"

namespace weft::encoder {

// Turns one tile's gradients towards what a viewer sees: a colour's luminance, and a normal's
// direction.
void weigh_perceptually(const TrainingSet& set, const uint16_t* codes, Rows<float> gradients);

}  // namespace weft::encoder
