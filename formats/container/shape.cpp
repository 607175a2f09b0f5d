#include "formats/container/shape.h"

namespace weft::container {
namespace {

bool valid_planes(const GridShape& grid) {
  return std::all_of(grid.begin(), grid.end(), [](const PlaneShape& plane) {
    const bool power_of_two = plane.bytes != 0 && (plane.bytes & (plane.bytes - 1)) == 0;
    return power_of_two && plane.bytes <= 16 && plane.slots >= 1 && plane.slots <= 4;
  });
}

bool valid_width(int units) { return units > 0 && units <= kMaxUnits && units % kUnitMultiple == 0; }

const char* tiled_problem(const Shape& shape) {
  if (shape.uniform()) return "the shape has no synthesis";
  if (shape.fine.fields() > kMaxTiledFields ||
      shape.fine.fields() + shape.coarse.fields() > 2 * kMaxFineFields)
    return "a fine record is too large";
  if (shape.blended && (shape.fine[0].slots != 2 || shape.fine.fields() > shape.synthesis))
    return "blending needs fields of 4 bits, and a feature for each";
  return nullptr;
}

}  // namespace

Shape Shape::with_planes(int planes) const {
  Shape shape = *this;
  shape.fine = {};
  while (shape.fine.count < planes) shape.fine.push(fine[0]);
  return shape;
}

List<LayerShape, kMaxLayers> Shape::layers(int outputs) const {
  List<LayerShape, kMaxLayers> list;
  if (!uniform()) {
    list.push({LayerKind::synthesis, synthesis, kCorners * fine.fields(), kPositions, kPositions, 0, 0});
  }
  int first = 0;
  int end = padded_features();
  for (const int units : hidden) {
    list.push({LayerKind::hidden, units, end - first, 1, list.count == 0 ? kPositions : 1, first, end});
    first = end;
    end += units;
  }
  list.push({LayerKind::output, outputs, end, 1, 1, 0, 0});
  return list;
}

int Shape::multiply_adds(int outputs) const {
  int sum = kCorners * (features() - synthesis);
  for (const LayerShape& layer : layers(outputs)) sum += layer.rows * layer.columns;
  return sum;
}

const char* Shape::problem() const {
  if (!valid_planes(fine) || !valid_planes(coarse)) return "a plane has an unknown size or split";
  if (fine.count == 0) return "the fine grid has no plane";
  if (tiled && tiled_problem(*this) != nullptr) return tiled_problem(*this);
  if (!tiled && (fine.bytes() > kMaxFineBytes || fine.fields() > kMaxFineFields))
    return "a fine record is too large";
  if (!uniform() &&
      std::any_of(fine.begin(), fine.end(), [](const PlaneShape& plane) { return plane.slots == 1; })) {
    return "synthesis cannot read 8-bit fields";
  }
  if (features() > kMaxFeatures) return "there are more than 128 features";
  if (hidden.count == 0) return "there is no hidden layer";
  if ((!uniform() && !valid_width(synthesis)) || !std::all_of(hidden.begin(), hidden.end(), valid_width)) {
    return "a layer's width is not a multiple of 8 from 8 to 128";
  }
  return nullptr;
}

}  // namespace weft::container
