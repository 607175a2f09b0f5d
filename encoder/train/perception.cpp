#include "encoder/train/perception.h"

namespace weft::encoder {
namespace {

using Vector = std::array<float, 3>;

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// Scales the part of `gradient` that lies along `axis` by `along`, and the rest by `across`.
void reweigh(const Vector& axis, float along, float across, Rows<float> gradients, int first) {
  const float length = dot(axis, axis);
  if (length < kShortestSquaredAxis) return;
  const Vector gradient{*gradients[first], *gradients[first + 1], *gradients[first + 2]};
  const float extra = (along - across) * dot(axis, gradient) / length;
  for (int i = 0; i < 3; ++i) *gradients[first + i] = across * gradient[i] + extra * axis[i];
}

}  // namespace

void weigh_perceptually(const TrainingSet& set, const uint16_t* codes, Rows<float> gradients) {
  for (int cell = 0; cell < kTileCells; ++cell) {
    for (const int first : set.colors)
      reweigh(kLuminance, kLuminanceWeight, kChromaWeight, gradients.from_column(cell), first);
    for (const int first : set.normals) {
      Vector normal;
      for (int i = 0; i < 3; ++i)
        normal[i] =
            static_cast<float>(codes[(first + i) * kTileCells + cell]) * (2.0F / container::kCodeMax) - 1;
      reweigh(normal, kLengthWeight, kDirectionWeight, gradients.from_column(cell), first);
    }
  }
}

}  // namespace weft::encoder
