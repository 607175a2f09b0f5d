// The operators that make constants and shapes, or move elements without changing them.
#include <algorithm>
#include <cmath>

#include "codegen/graph/limits.h"
#include "codegen/onnx/call.h"

namespace weft::codegen {
namespace {

Tensor constant_operator(Call& c) {
  require(c.node.attributes.size() == 1, "it must have one value");
  const auto& [name, value] = *c.node.attributes.begin();
  if (value.tensor) {
    c.number = value.tensor->number;
    return file_constant(c.graph, *value.tensor);
  }
  if (name.starts_with("value_int")) c.number = onnx::Number::integer;
  require(name.starts_with("value_int") || name.starts_with("value_float"), "its value must be numbers");
  return constant(c.graph, name.ends_with('s') ? Shape{std::ssize(value.numbers)} : Shape(), value.numbers);
}

Tensor constant_of_shape(Call& c) {
  const onnx::Attribute* given = c.find("value");
  const onnx::Tensor value = given != nullptr && given->tensor ? *given->tensor : onnx::Tensor{{}, {}, {0}};
  require(value.values.size() == 1, "its value must be one number");
  c.number = value.number;
  const Shape shape = c.extents(0);
  return element_count(shape).factor == 0 ? constant(c.graph, shape, {})
                                          : broadcast(c.scalar(value.values[0]), shape);
}

Tensor range(Call& c) {
  const auto only = [&](size_t input) {
    require(c.values(input).size() == 1, "its inputs must be scalars");
    return c.values(input)[0];
  };
  const double start = only(0);
  const double step = only(2);
  const int64_t count = std::max<int64_t>(bounded_integer(std::ceil((only(1) - start) / step)), 0);
  if (count == 0) return constant(c.graph, {0}, {});
  return along_axis(reshape(c[0], {1}), 0, count,
                    [&](int64_t i) { return start + static_cast<double>(i) * step; });
}

// A position that may count from the end.
int64_t position_within(int64_t position, int64_t size, int64_t least, int64_t most) {
  return std::min(std::max(position < 0 ? position + size : position, least), most);
}

Tensor shape_of(Call& c) {
  c.number = onnx::Number::integer;
  const int rank = c[0].rank();
  std::vector<Tensor> sizes{constant(c.graph, {0}, {})};
  for (int64_t axis = position_within(c.integer("start", 0), rank, 0, rank);
       axis < position_within(c.integer("end", rank), rank, 0, rank); ++axis)
    sizes.push_back(reshape(extent_value(c.graph, c[0].extent(static_cast<int>(axis))), {1}));
  return concat(sizes, 0);
}

Tensor reshape_operator(Call& c) {
  Shape shape = c.extents(1);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 0 && !c.flag("allowzero")) shape[axis] = c[0].extent(axis_within(axis, c[0].rank()));
  }
  if (const auto open = std::ranges::find(shape, Extent(-1)); open != shape.end()) {
    *open = 1;
    const Extent count = element_count(c[0].shape());
    if (divides(element_count(shape), count)) *open = count / element_count(shape);
  }
  return reshape(c[0], shape);
}

Tensor flatten(Call& c) {
  const Shape shape = c[0].shape();
  const int axis = c.integer("axis", 1) == c[0].rank() ? c[0].rank() : c.axis(1);
  return reshape(c[0], {element_count({shape.begin(), shape.begin() + axis}),
                        element_count({shape.begin() + axis, shape.end()})});
}

Tensor squeeze(Call& c) {
  const std::vector<int> axes = axes_within(c.integers("axes", 1), c[0].rank());
  Shape shape;
  for (int axis = 0; axis < c[0].rank(); ++axis) {
    if (axes.empty() ? c[0].extent(axis) != 1 : std::ranges::count(axes, axis) == 0)
      shape.push_back(c[0].extent(axis));
  }
  return reshape(c[0], shape);
}

Tensor unsqueeze(Call& c) {
  const std::vector<int64_t> given = c.integers("axes", 1);
  require(std::ssize(given) <= kMostAxes, "there are too many axes");
  std::vector<int> axes = axes_within(given, c[0].rank() + std::ssize(given));
  std::ranges::sort(axes);
  require(std::ranges::adjacent_find(axes) == axes.end(), "an axis is named twice");
  Shape shape = c[0].shape();
  for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
  return reshape(c[0], shape);
}

Tensor transpose_operator(Call& c) {
  std::vector<int> reversed = axes_from(0, c[0].rank());
  std::ranges::reverse(reversed);
  return transpose(c[0], c.find("perm") != nullptr ? axes_within(c.integers("perm"), c[0].rank()) : reversed);
}

// Only a constant can be empty. Exporters cut shapes down to nothing and join them to others.
Tensor slice_or_nothing(Tensor x, int axis, int64_t first, int64_t count, int64_t step = 1) {
  if (count != 0) return slice(x, axis, first, count, step);
  Shape shape = x.shape();
  shape[axis] = 0;
  return constant(*x.graph, shape, {});
}

Tensor slice_operator(Call& c) {
  const auto bounds = [&](const std::string& name, size_t input) {
    if (c.has(input)) return c.extents(input);
    const std::vector<int64_t> numbers = c.integers(name);
    return std::vector<Extent>(numbers.begin(), numbers.end());
  };
  const std::vector<Extent> starts = bounds("starts", 1);
  const std::vector<Extent> ends = bounds("ends", 2);
  std::vector<int> axes = axes_within(c.integers("axes", 3), c[0].rank());
  std::vector<int64_t> steps = c.integers("steps", 4);
  if (axes.empty()) axes = axes_from(0, std::min<int>(std::ssize(starts), c[0].rank()));
  if (steps.empty()) steps.assign(axes.size(), 1);
  require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "its lists must have one length");
  Tensor x = c[0];
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t step = steps[i];
    if (starts[i] == 0 && step == 1 && (ends[i] == x.extent(axes[i]) || ends[i].factor > kMostElements))
      continue;
    const int64_t size = x.fixed_size(axes[i]);
    require(step != 0 && starts[i].is_fixed() && ends[i].is_fixed(),
            "its bounds must be fixed, and its step not 0");
    const int64_t first = position_within(starts[i].factor, size, 0, step > 0 ? size : size - 1);
    const int64_t end = position_within(ends[i].factor, size, step > 0 ? 0 : -1, step > 0 ? size : size - 1);
    const int64_t count = (end - first + step + (step > 0 ? -1 : 1)) / step;
    x = slice_or_nothing(x, axes[i], first, std::max<int64_t>(count, 0), step);
  }
  return x;
}

// Parts of the given sizes, or else of `each` with a shorter last one.
std::vector<Tensor> cut_into_parts(Tensor x, int axis, std::vector<int64_t> sizes, int64_t each) {
  const int64_t size = x.fixed_size(axis);
  if (sizes.empty()) {
    require(each > 0 && size / each < kMostOperations, "the size of its parts is wrong");
    for (int64_t left = size; left > 0; left -= each) sizes.push_back(std::min(each, left));
  }
  std::vector<Tensor> parts;
  int64_t first = 0;
  for (const int64_t count : sizes) {
    parts.push_back(slice_or_nothing(x, axis, first, count));
    first += count;
  }
  require(first == size, "its parts do not add up to the axis");
  return parts;
}

std::vector<Tensor> split_operator(Call& c) {
  const int64_t parts = std::max<int64_t>(std::ssize(c.node.outputs), 1);
  return cut_into_parts(c[0], c.axis(0), c.integers("split", 1),
                        (c[0].fixed_size(c.axis(0)) + parts - 1) / parts);
}

std::vector<Tensor> split_to_sequence(Call& c) {
  c.makes_sequence = true;
  const std::vector<int64_t> sizes = c.integers("split", 1);
  if (c.has(1) && c[1].rank() == 0) return cut_into_parts(c[0], c.axis(0), {}, sizes[0]);
  std::vector<Tensor> parts = cut_into_parts(c[0], c.axis(0), sizes, 1);
  if (c.has(1) || c.flag("keepdims", true)) return parts;
  Shape shape = c[0].shape();
  shape.erase(shape.begin() + c.axis(0));
  for (Tensor& part : parts) part = reshape(part, shape);
  return parts;
}

Tensor sequence_at(Call& c) {
  const std::vector<int64_t> position = c.integers("position", 1);
  require(c.has(0) && position.size() == 1, "it needs a sequence and one position");
  const int64_t count = std::ssize(c.operands[0]);
  require(position[0] >= -count && position[0] < count, "the position is out of range");
  return c.operands[0][(position[0] + count) % count];
}

Tensor gather(Call& c) {
  const int axis = c.axis(0);
  const int64_t size = c[0].fixed_size(axis);
  const std::vector<double>& indices = c.values(1);
  const Tensor taken = take(c[0], axis, std::ssize(indices), [&](int64_t i) {
    return bounded_integer(indices[i]) + (indices[i] < 0 ? size : 0);
  });
  Shape shape = c[0].shape();
  const Shape inner = c[1].shape();
  shape.insert(shape.erase(shape.begin() + axis), inner.begin(), inner.end());
  return reshape(taken, shape);
}

Tensor tile(Call& c) {
  const std::vector<Extent> repeats = c.extents(1);
  require(std::ssize(repeats) == c[0].rank(), "it needs a count for each axis");
  Tensor x = c[0];
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] == 1) continue;
    Shape shape = x.shape();
    shape.insert(shape.begin() + axis, 1);
    x = reshape(x, shape);
    shape[axis] = repeats[axis];
    x = broadcast(x, shape);
    shape[axis + 1] = shape[axis] * shape[axis + 1];
    shape.erase(shape.begin() + axis);
    x = reshape(x, shape);
  }
  return x;
}

Tensor pad(Call& c) {
  enum Mode { kConstant, kEdge, kReflect, kWrap };
  const int mode = c.choice("mode", {"constant", "edge", "reflect", "wrap"});
  const std::vector<int64_t> pads = c.integers("pads", 1);
  const std::vector<int> axes =
      c.has(3) ? axes_within(c.integers("axes", 3), c[0].rank()) : axes_from(0, c[0].rank());
  require(pads.size() == 2 * axes.size(), "it needs two numbers for each axis");
  Tensor x = c[0];
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t before = pads[i];
    const int64_t after = pads[axes.size() + i];
    if (before == 0 && after == 0) continue;
    const int64_t size = x.fixed_size(axes[i]);
    require(size > 0, "there is nothing to pad");
    const int64_t period = mode == kWrap ? size : std::max<int64_t>(2 * size - 2, 1);
    x = take(x, axes[i], before + size + after, [&](int64_t at) {
      if (mode == kConstant || mode == kEdge) return std::clamp<int64_t>(at - before, 0, size - 1);
      const int64_t phase = ((at - before) % period + period) % period;
      return phase < size ? phase : period - phase;
    });
    if (mode != kConstant || std::max(before, after) <= 0) continue;
    const Tensor inside = along_axis(x, axes[i], before + size + after,
                                     [&](int64_t at) { return at >= before && at < before + size; });
    x = map(MapFunction::select, {inside, x, c.has(2) ? reshape(c[2], {}) : c.scalar(c.real("value", 0))});
  }
  return x;
}

Tensor triangle(Call& c) {
  const Tensor x = c[0];
  const Tensor diagonal =
      positions_along(x, x.rank() - 1) - positions_along(x, x.rank() - 2) - (c.has(1) ? c[1] : c.scalar(0));
  const Tensor outside = map(MapFunction::less, {diagonal * (c.flag("upper", true) ? 1.0 : -1.0), 0.0});
  return map(MapFunction::select, {outside, 0.0, x});
}

}  // namespace

OperatorTable shape_operators() {
  return {
      {"Constant", constant_operator},
      {"ConstantOfShape", constant_of_shape},
      {"Range", range},
      {"Shape", shape_of},
      {"Size",
       [](Call& c) {
         c.number = onnx::Number::integer;
         return extent_value(c.graph, element_count(c[0].shape()));
       }},
      {"Reshape", reshape_operator},
      {"Flatten", flatten},
      {"Squeeze", squeeze},
      {"Unsqueeze", unsqueeze},
      {"Transpose", transpose_operator},
      {"Expand", [](Call& c) { return broadcast(c[0], c.extents(1)); }},
      {"Tile", tile},
      {"Concat", [](Call& c) { return concat(c.inputs(), c.axis(1)); }},
      {"Slice", slice_operator},
      {"Split", split_operator},
      {"SplitToSequence", split_to_sequence},
      {"SequenceAt", sequence_at},
      {"Gather", gather},
      {"Pad", pad},
      {"Trilu", triangle},
  };
}

}  // namespace weft::codegen
