#pragma once

#include "encoder/math/kernels.h"

namespace weft::encoder {

inline constexpr std::array kLuminance{0.2126F, 0.7152F, 0.0722F};  // Rec. 709

// Against 1 for a channel with no rule of its own.
inline constexpr float kLuminanceWeight = 4;
inline constexpr float kChromaWeight = 0.5F;
inline constexpr float kDirectionWeight = 2.5F;
inline constexpr float kLengthWeight = 0.5F;  // Shaders renormalise, so a normal's length hardly matters.
inline constexpr float kShortestSquaredAxis = 1e-6F;  // A shorter normal has no direction.

// Turns one tile's gradients towards what a viewer sees: a colour's luminance, and a normal's
// direction. Both arrays are [output][cell].
void weigh_perceptually(const TrainingSet& set, const uint16_t* codes, Rows<float> gradients);

}  // namespace weft::encoder
