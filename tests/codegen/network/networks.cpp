#include "tests/codegen/network/networks.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "codegen/graph/interpreter.h"
#include "codegen/graph/passes.h"
#include "codegen/graph/split/split.h"

namespace weft::test {
namespace {

using codegen::kBatch;
using codegen::MapFunction;
using codegen::Tensor;
using codegen::TensorGraph;

// Whole ones are -1 or 1, with a chance of `scale`, and otherwise 0.
std::vector<double> seeded_numbers(uint32_t seed, int64_t count, double scale, Numbers numbers) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) {
    const double unit = static_cast<double>(random() >> 8) * 0x1p-23 - 1;
    value = numbers == Numbers::real ? static_cast<float>(scale * unit)
            : std::abs(unit) < scale ? std::copysign(1.0, unit)
                                     : 0.0;
  }
  return values;
}

Tensor seeded_weights(TensorGraph& graph, const codegen::Shape& shape, double scale,
                      Numbers numbers = Numbers::real) {
  return constant(graph, shape,
                  seeded_numbers(graph.nodes.size(), element_count(shape).factor, scale, numbers));
}

Tensor linear(Tensor x, int outputs, Numbers numbers = Numbers::real) {
  const int64_t inputs = x.fixed_size(1);
  const Tensor product =
      matmul(x, seeded_weights(*x.graph, {inputs, outputs}, 2 / std::sqrt(inputs), numbers));
  return product + seeded_weights(*x.graph, {outputs}, 0.5, numbers);
}

Tensor rectified(Tensor x) { return codegen::map(MapFunction::max, {x, 0.0}); }

Tensor convolved(Tensor x, int outputs, int stride) {
  const int64_t inputs = x.fixed_size(1);
  const Tensor sums = convolve(x, seeded_weights(*x.graph, {outputs, inputs, 3, 3}, 0.7 / std::sqrt(inputs)),
                               {.strides = {stride, stride}, .pad_before = {1, 1}, .pad_after = {1, 1}});
  return sums + seeded_weights(*x.graph, {outputs, 1, 1}, 0.5);
}

}  // namespace

TensorGraph perceptron(const std::vector<int>& sizes, Numbers numbers) {
  TensorGraph graph;
  Tensor x = add_input(graph, "in", {kBatch, sizes[0]});
  for (size_t i = 1; i < sizes.size(); ++i) x = linear(i == 1 ? x : rectified(x), sizes[i], numbers);
  add_output(x, "out");
  return graph;
}

TensorGraph radiance_field() {
  TensorGraph graph;
  const Tensor position = add_input(graph, "position", {kBatch, 3}),
               latents = add_input(graph, "latents", {kBatch, 6});
  const Tensor phases = linear(position, 5);
  const Tensor encoded = codegen::concat(
      {codegen::map(MapFunction::sin, {phases}), codegen::map(MapFunction::cos, {phases}), latents}, 1);
  Tensor x = codegen::map(MapFunction::tanh, {linear(encoded, 20)});
  x = x - mean(x, {1});
  x = x / codegen::map(MapFunction::sqrt, {mean(x * x, {1}) + 1e-5}) * seeded_weights(graph, {20}, 1);
  x = linear(codegen::concat({x, encoded}, 1), 18) * seeded_weights(graph, {18}, 1);
  // In the padding of a tile, this is the logarithm of 0.
  x = codegen::map(MapFunction::log, {x * x + (seeded_weights(graph, {18}, 0.1) + 1.0)});
  add_output(linear(x, 1), "density");
  const Tensor powers = codegen::map(MapFunction::exp, {linear(slice(x, 1, 1, 8, 2), 7)});
  add_output(powers / reduce(codegen::Reduction::sum, powers, {1}), "shares");
  return graph;
}

TensorGraph convolutions(int height, int width, int channels) {
  TensorGraph graph;
  const Tensor image = add_input(graph, "image", {kBatch, 3, height, width});
  add_output(convolved(rectified(convolved(rectified(convolved(image, channels, 1)), channels, 2)), 3, 1),
             "out");
  return graph;
}

TensorGraph centred_layers() {
  TensorGraph graph;
  const Tensor x = linear(add_input(graph, "in", {kBatch, 7}), 9);
  add_output(linear(x - mean(x, {0}), 5), "out");
  return graph;
}

codegen::split::Schedule schedule_of(TensorGraph graph) {
  simplify(graph);
  return codegen::split::split_into_kernels(graph);
}

void expect_as_interpreted(const std::vector<TensorGraph>& graphs, const Trial& trial) {
  std::vector<NetworkCase> cases;
  std::vector<std::vector<codegen::Elements>> expected;
  for (const TensorGraph& graph : graphs) {
    NetworkCase one{schedule_of(graph), {}, trial.batch};
    std::vector<codegen::Elements> inputs;
    for (const codegen::Node& node : graph.nodes) {
      if (node.as<codegen::Input>() == nullptr) continue;
      inputs.push_back(seeded_numbers(1000 + inputs.size(), element_count(node.type.shape).at(trial.batch), 1,
                                      trial.inputs));
      one.inputs.emplace_back(inputs.back().begin(), inputs.back().end());
    }
    expected.push_back(interpret(graph, inputs, trial.batch));
    cases.push_back(std::move(one));
  }
  const std::vector<Tensors> results = run_networks(trial.where, cases, trial.options);
  for (size_t g = 0; g < graphs.size(); ++g) {
    ASSERT_EQ(results[g].size(), expected[g].size());
    for (size_t output = 0; output < expected[g].size(); ++output) {
      const codegen::Elements& wanted = expected[g][output];
      ASSERT_EQ(results[g][output].size(), wanted.size());
      double largest = 1;
      for (const double value : wanted) largest = std::max(largest, std::abs(value));
      for (size_t i = 0; i < wanted.size(); ++i) {
        if (std::abs(results[g][output][i] - wanted[i]) <= trial.tolerance * largest) continue;
        ADD_FAILURE() << trial.where << ", graph " << g << ", output " << output << ", element " << i
                      << " is " << results[g][output][i] << " and not " << wanted[i] << '\n'
                      << dump(cases[g].schedule);
        break;
      }
    }
  }
}

}  // namespace weft::test
