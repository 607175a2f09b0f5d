// Seeded graphs of every operation. Their values stay near 1, and small errors stay small.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "codegen/graph/builder.h"

namespace weft::test {

class RandomGraph {
 public:
  explicit RandomGraph(uint32_t seed) : random_(seed) {}

  codegen::TensorGraph make() {
    codegen::Shape shape{below(4) > 0 ? codegen::kBatch : codegen::Extent(1 + below(3))};
    for (int axes = 1 + below(3); axes > 0; --axes) shape.emplace_back(1 + below(6));
    // Half of the graphs leave the first axis alone, so that many are functions.
    first_axis_ = below(2);
    for (int inputs = 1 + below(2); inputs > 0; --inputs)
      made_.push_back(add_input(graph_, "in" + std::to_string(inputs), shape));
    for (int count = 3 + below(10); count > 0;) {
      try {
        const Tensor y = operation(below(4) > 0 ? made_.back() : any());
        if (element_count(y.shape()).at(3) > 3000 || element_count(y.shape()).power > 2) continue;
        made_.push_back(y);
        --count;
      } catch (const codegen::GraphError&) {
        // The shapes did not suit that operation.
      }
    }
    add_output(made_.back(), "out");
    if (below(3) == 0) add_output(any(), "other");
    return std::move(graph_);
  }

 private:
  using Tensor = codegen::Tensor;
  using F = codegen::MapFunction;

  int below(int64_t count) { return static_cast<int>(random_() % count); }
  Tensor any() { return made_[below(std::ssize(made_))]; }
  int axis_of(Tensor x) { return x.rank() > first_axis_ ? first_axis_ + below(x.rank() - first_axis_) : 0; }

  Tensor weights(const codegen::Shape& shape, double size) {
    std::vector<double> values(element_count(shape).factor);
    for (double& value : values) value = static_cast<float>(size * (below(2001) - 1000) / 1000);
    return constant(graph_, shape, values);
  }

  Tensor function(Tensor x) {
    switch (below(8)) {
      case 0:
        return map(F::sqrt, {map(F::abs, {x}) + 0.5});
      case 1:
        return map(F::log, {x * x + 0.5});
      case 2:
        return 1.0 / (1.0 + map(F::exp, {x}));
      case 3:
        return map(F::select, {map(F::less, {x, 0.0}), x * 0.25, x});
      case 4:
        return map(below(2) == 0 ? F::max : F::min, {x, 0.0});
      default:
        return map(std::array{F::sin, F::cos, F::tanh, F::atan}[below(4)], {x});
    }
  }

  Tensor regrouped(Tensor x) {
    codegen::Shape shape = x.shape();
    const int axis = below(x.rank());
    if (below(2) == 0 && axis + 1 < x.rank()) {
      shape[axis] = shape[axis] * shape[axis + 1];
      shape.erase(shape.begin() + axis + 1);
    } else {
      const codegen::Extent part = 2 + below(2);
      shape[axis] = shape[axis] / part;
      shape.insert(shape.begin() + axis + below(2), part);
    }
    return reshape(x, shape);
  }

  static Tensor swapped(Tensor x, int a, int b) {
    std::vector<int> order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[a], order[b]);
    return transpose(x, order);
  }

  Tensor convolved(Tensor x) {
    const int64_t channels = x.fixed_size(1);
    codegen::Convolve how;
    how.groups = below(3) == 0 ? static_cast<int>(channels) : 1;
    codegen::Shape filters{how.groups * (1 + below(4)), channels / how.groups};
    for (int i = 0; i < 2; ++i) {
      how.strides[i] = 1 + below(4) / 3;
      how.dilations[i] = 1 + below(4) / 3;
      how.pad_before[i] = below(3);
      how.pad_after[i] = below(2);
      filters.emplace_back(1 + below(3));
    }
    return convolve(x, weights(filters, 0.4), how);
  }

  Tensor operation(Tensor x) {
    const int axis = axis_of(x);
    const int last = x.rank() - 1;
    switch (below(x.rank() == 4 ? 18 : 14)) {
      case 0:
      case 1:
        return function(x);
      case 2: {
        const F combiner = std::array{F::add, F::subtract, F::multiply, F::max}[below(4)];
        return map(combiner, {x, map(F::sin, {any()})});
      }
      case 3: {
        codegen::Shape shape(x.rank());
        shape[axis] = x.fixed_size(axis);
        return x * weights(shape, 1.5);
      }
      case 4:
      case 5: {
        const int outputs = 1 + below(12);
        const Tensor product = matmul(x, weights({x.fixed_size(last), outputs}, 0.6));
        return below(4) == 0 ? product : product + weights({outputs}, 0.5);
      }
      case 6: {
        const Tensor bounded = map(F::tanh, {x});
        if (x.rank() < 2 + first_axis_) return bounded;
        return matmul(bounded, swapped(map(F::cos, {x}), last, last - 1)) * 0.5;
      }
      case 7:
        return regrouped(x);
      case 8:
        return swapped(x, axis, axis_of(x));
      case 9: {
        const int64_t size = x.fixed_size(axis);
        if (below(2) == 0) return slice(x, axis, size - 1, 1 + below(size), -1);
        return take(x, axis, 1 + below(2 * size), [&](int64_t /*i*/) { return below(size); });
      }
      case 10: {
        const Tensor other = below(2) == 0 ? any() : function(x);
        return codegen::concat({x, other}, axis);
      }
      case 11: {
        const auto reduction = static_cast<codegen::Reduction>(below(4));
        const Tensor reduced = reduce(reduction, map(F::cos, {x}), {axis});
        return below(2) == 0 ? reduced : x - reduced;
      }
      case 12:
        return x - mean(x, axis < last ? std::vector{axis, last} : std::vector{axis});
      case 13: {
        codegen::Shape shape = x.shape();
        shape.insert(shape.begin() + axis + 1, 1);
        x = reshape(x, shape);
        shape[axis + 1] = 2;
        return broadcast(x, shape);
      }
      default:
        return convolved(x);
    }
  }

  std::mt19937 random_;
  codegen::TensorGraph graph_;
  std::vector<Tensor> made_;
  int first_axis_ = 0;
};

// It is not yet simplified.
inline codegen::TensorGraph random_graph(uint32_t seed) { return RandomGraph(seed).make(); }

}  // namespace weft::test
