#include "codegen/graph/split/split.h"

#include <gtest/gtest.h>

#include <cmath>

#include "codegen/graph/passes.h"
#include "tests/codegen/graph/random_graph.h"
#include "tests/codegen/graph/run_schedule.h"

namespace weft::codegen {
namespace {

Elements wavy(int64_t count, double phase) {
  Elements values(count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(std::sin(phase + 1.7 * static_cast<double>(i * i % 1009)));
  return values;
}

// Also checks it against the interpreter of the graph as it was before any pass.
split::Schedule checked_split(TensorGraph graph, int batch = 3) {
  std::vector<Elements> inputs;
  for (const Node& node : graph.nodes) {
    if (node.as<Input>() != nullptr)
      inputs.push_back(wavy(element_count(node.type.shape).at(batch), static_cast<double>(inputs.size())));
  }
  const std::vector<Elements> expected = interpret(graph, inputs, batch);
  simplify(graph);
  split::Schedule schedule = split::split_into_kernels(graph);
  const std::vector<Elements> found = test::run_schedule(schedule, inputs, batch);
  for (size_t output = 0; output < expected.size(); ++output) {
    const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-5 * (1 + std::abs(b)); };
    EXPECT_TRUE(std::ranges::equal(found.at(output), expected[output], near))
        << dump(graph) << dump(schedule);
  }
  return schedule;
}

class Split : public testing::Test {
 protected:
  Tensor input(const Shape& shape) { return add_input(graph_, "x", shape); }
  Tensor weights(const Shape& shape) {
    return constant(graph_, shape,
                    wavy(element_count(shape).factor, static_cast<double>(graph_.nodes.size()))) *
           0.25;
  }
  Tensor layer(Tensor x, int outputs) {
    const Tensor product = matmul(x, weights({x.shape().back(), outputs}));
    return map(MapFunction::tanh, {product + weights({outputs})});
  }
  Tensor convolution(Tensor x, int channels, int side = 3) {
    const Convolve how{.pad_before = {side / 2, side / 2}, .pad_after = {side / 2, side / 2}};
    return map(MapFunction::max, {convolve(x, weights({channels, x.extent(1), side, side}), how), 0.0});
  }
  split::Schedule split_of(Tensor y, int batch = 3) {
    add_output(y, "y");
    return checked_split(graph_, batch);
  }

  TensorGraph graph_;
};

TEST_F(Split, RandomGraphsKeepTheirResults) {
  int functions = 0;
  int several = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const split::Schedule schedule = checked_split(test::random_graph(seed), static_cast<int>(1 + seed % 3));
    functions += schedule.is_function ? 1 : 0;
    several += schedule.kernels.size() > 1 ? 1 : 0;
  }
  EXPECT_GT(functions, 30);
  EXPECT_GT(several, 30);
}

TEST_F(Split, IndependentRowsAreAFunctionEvenIfTheBatchIsFoldedIntoAnotherAxis) {
  const Tensor tokens = transpose(input({kBatch, 4, 3}), {1, 0, 2});
  const Tensor y = layer(reshape(tokens, {kBatch * 4, 3}), 5);
  EXPECT_TRUE(split_of(transpose(reshape(y, {4, kBatch, 5}), {1, 0, 2})).is_function);
}

TEST_F(Split, AFixedBatchIsRowsToo) {
  const split::Schedule schedule = split_of(layer(input({7, 3}), 2));
  EXPECT_TRUE(schedule.is_function);
  EXPECT_EQ(schedule.kernels[0].parts[0].rows, 7);
}

TEST_F(Split, PointsTooManyForOneRowAreRowsThemselves) {
  const split::Schedule schedule = split_of(layer(layer(input({kBatch, 300, 2}), 16), 1), 2);
  EXPECT_TRUE(schedule.is_function);
  EXPECT_EQ(schedule.kernels[0].parts[0].rows, kBatch * 300);
}

TEST_F(Split, RowsThatChangePlacesAreNotAFunction) {
  EXPECT_FALSE(
      split_of(reshape(transpose(reshape(input({6, 2}), {2, 3, 2}), {1, 0, 2}), {6, 2})).is_function);
}

TEST_F(Split, AReductionAcrossRowsEndsAKernel) {
  const Tensor hidden = layer(input({kBatch, 3}), 4);
  EXPECT_EQ(split_of(layer(hidden - mean(hidden, {0}), 2)).kernels.size(), 3U);
}

TEST_F(Split, RowsCanAttendToEachOther) {
  const Tensor x = input({kBatch, 3});
  const Tensor scores = map(MapFunction::exp, {matmul(layer(x, 2), transpose(layer(x, 2), {1, 0}))});
  const split::Schedule schedule = split_of(matmul(scores, x) / reduce(Reduction::sum, scores, {1}), 5);
  EXPECT_EQ(schedule.kernels.size(), 3U);
  // The scores have N * N elements, which must be under 2^31.
  EXPECT_EQ(schedule.largest_batch, 46340);
}

TEST_F(Split, BranchesAndPointwiseConvolutionsAddNoKernel) {
  const Tensor x = input({kBatch, 2, 4, 5});
  const Tensor both = concat({convolution(x, 3), convolution(x, 2, 5)}, 1);
  EXPECT_EQ(split_of(convolution(convolution(both, 4, 1), 2) + x).kernels.size(), 2U);
}

TEST_F(Split, AChainOfConvolutionsSharesTwoBuffers) {
  Tensor x = input({1, 2, 4, 4});
  for (int i = 0; i < 6; ++i) x = convolution(x, 2 + i % 3);
  const split::Schedule schedule = split_of(x);
  EXPECT_EQ(schedule.kernels.size(), 6U);
  EXPECT_EQ(std::ranges::count(schedule.buffers, split::Buffer::Kind::scratch, &split::Buffer::kind), 2);
}

TEST_F(Split, APixelShuffleAndWhatFollowsItJoinTheConvolution) {
  const Tensor blocks = reshape(convolution(input({kBatch, 1, 3, 3}), 4), {kBatch, 2, 2, 3, 3});
  const Tensor image = reshape(transpose(blocks, {0, 3, 1, 4, 2}), {kBatch, 1, 6, 6});
  EXPECT_EQ(split_of(map(MapFunction::min, {image * 2.0, 1.0})).kernels.size(), 1U);
}

TEST_F(Split, LayersTooWideForAThreadAreSpreadOverMany) {
  const split::Schedule schedule = split_of(layer(layer(input({kBatch, 2}), 5000), 2), 1);
  EXPECT_FALSE(schedule.is_function);
  EXPECT_EQ(schedule.kernels.size(), 2U);
}

TEST_F(Split, ADeepGraphNeedsNoDeepStack) {
  Tensor x = input({kBatch, 1});
  for (int i = 0; i < 5000; ++i) x = map(MapFunction::cos, {x});
  EXPECT_TRUE(split_of(x, 1).is_function);
}

}  // namespace
}  // namespace weft::codegen
