// Generated networks give what the graph's interpreter does, on every target that can run without a card.
#include <gtest/gtest.h>

#include <cmath>

#include "tests/codegen/graph/random_graph.h"
#include "tests/codegen/network/networks.h"
#include "tests/emulator/emulated_device.h"

namespace weft::test {
namespace {

using codegen::NetworkOptions;
using codegen::Precision;
using codegen::TensorGraph;
using codegen::WeightPlace;

constexpr double kHalfTolerance = 5e-3;

std::vector<TensorGraph> usual_networks() {
  return {perceptron({5, 19, 3}), radiance_field(), convolutions(5, 6, 4), centred_layers()};
}

std::vector<TensorGraph> random_graphs(uint32_t first, uint32_t count) {
  std::vector<TensorGraph> graphs;
  for (uint32_t seed = first; seed < first + count; ++seed) graphs.push_back(random_graph(seed));
  return graphs;
}

std::string place_name(const testing::TestParamInfo<const char*>& info) { return info.param; }

class SlowNetworks : public testing::TestWithParam<const char*> {};

TEST_P(SlowNetworks, UsualAndRandomGraphsGiveTheInterpretersResults) {
  const std::string where = GetParam();
  // Each has seeds of its own, and those that take one compilation have more.
  const bool is_batched = where == "cpp" || where == "sm_80";
  std::vector<TensorGraph> graphs = random_graphs(1000 * where[0], is_batched ? 40 : 5);
  for (TensorGraph& graph : usual_networks()) graphs.push_back(std::move(graph));
  expect_as_interpreted(graphs, {where});
}

TEST_P(SlowNetworks, WeightsCanBeInABuffer) {
  expect_as_interpreted({radiance_field(), convolutions(4, 3, 5)},
                        {GetParam(), {.weights = WeightPlace::buffer}, 70});
}

TEST_P(SlowNetworks, WeightsCanBeHalves) {
  NetworkOptions options{.precision = Precision::f16};
  expect_as_interpreted({perceptron({5, 19, 3})}, {GetParam(), options, 2, kHalfTolerance});
  options.weights = WeightPlace::buffer;
  expect_as_interpreted({convolutions(4, 3, 18)}, {GetParam(), options, 2, kHalfTolerance});
}

INSTANTIATE_TEST_SUITE_P(SlowTargets, SlowNetworks,
                         testing::Values("cpp", "sm_80", "glsl", "hlsl", "metal", "wgsl"), place_name);

class SlowMatrixUnits : public testing::TestWithParam<const char*> {};

// 150 rows end within a wave, in a second block.
TEST_P(SlowMatrixUnits, LayersOfWholeNumbersAreExact) {
  const std::vector graphs{perceptron({64, 32, 16}, Numbers::whole),
                           perceptron({12, 21, 33, 7}, Numbers::whole), perceptron({7, 2}, Numbers::whole)};
  expect_as_interpreted(graphs, {GetParam(), {.precision = Precision::f16}, 150, 0, Numbers::whole});
}

TEST_P(SlowMatrixUnits, OtherOperationsGoBetweenLayers) {
  const NetworkOptions options{.precision = Precision::f16, .weights = WeightPlace::buffer};
  expect_as_interpreted({radiance_field(), convolutions(3, 4, 6), centred_layers()},
                        {GetParam(), options, 37, kHalfTolerance});
}

INSTANTIATE_TEST_SUITE_P(SlowEmulated, SlowMatrixUnits, testing::ValuesIn(emulator::kDistinctArchitectures),
                         place_name);

TEST(SlowHalves, ServeRandomGraphs) {
  expect_as_interpreted(random_graphs(1, 30),
                        {"gfx1100", {.precision = Precision::f16}, 3, 4 * kHalfTolerance});
}

TEST(SlowWideLayers, RunInLoops) {
  const std::vector graphs{perceptron({40, 256, 256, 10})};
  expect_as_interpreted(graphs, {"glsl"});
  expect_as_interpreted(graphs, {"sm_80", {.precision = Precision::f16}, 3, kHalfTolerance});
}

TEST(SlowCooperativeVectors, ReadRowsOfHalves) {
  const NetworkOptions options{.precision = Precision::f16, .cooperative_vectors = true};
  expect_as_interpreted({perceptron({5, 19, 34, 3}), convolutions(3, 4, 6)},
                        {"glsl", options, 3, kHalfTolerance});
}

TEST(SlowDispatch, GoesOnInFurtherRowsOfGroups) {
  TensorGraph graph;
  add_output(add_input(graph, "in", {codegen::kBatch, 1}) * 2.0, "out");
  expect_as_interpreted({graph}, {"glsl", {}, 32768 * 64 + 100, 0});
}

TEST(NetworkResults, MasksAndUnreadInputsAreHarmless) {
  using codegen::MapFunction;
  TensorGraph masked, no_input;
  add_input(masked, "unread", {codegen::kBatch, 2});
  const codegen::Tensor x = add_input(masked, "in", {codegen::kBatch, 3});
  add_output(codegen::map(MapFunction::exp, {x + constant(masked, {3}, {0, -HUGE_VAL, 1})}), "masked");
  add_output(codegen::map(MapFunction::tanh, {x * 1e30}), "signs");
  add_output(constant(no_input, {1, 3}, {1, 2, 3}), "out");
  expect_as_interpreted({masked, no_input}, {"cpp"});
  expect_as_interpreted({masked, no_input}, {"glsl"});
}

}  // namespace
}  // namespace weft::test
