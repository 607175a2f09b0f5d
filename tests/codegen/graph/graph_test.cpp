#include <gtest/gtest.h>

#include "codegen/graph/builder.h"
#include "codegen/graph/interpreter.h"
#include "codegen/graph/passes.h"

namespace weft::codegen {
namespace {

std::string graph_error(const std::function<void()>& work) {
  try {
    work();
  } catch (const GraphError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Graph, TheInterpreterGivesWhatIsWorkedOutByHand) {
  TensorGraph graph;
  const Tensor x = add_input(graph, "x", {kBatch, 2});
  add_output(matmul(x, constant(graph, {2, 3}, {1, 2, 3, 4, 5, 6})) + 0.5, "product");
  add_output(x - mean(x, {0}), "centred");
  add_output(concat({transpose(x, {1, 0}), transpose(slice(x, 1, 1, 1), {1, 0})}, 0), "rows");
  EXPECT_EQ(
      interpret(graph, {{1, 2, 5, 10}}, 2),
      (std::vector<Elements>{{9.5, 12.5, 15.5, 45.5, 60.5, 75.5}, {-2, -4, 2, 4}, {1, 5, 2, 10, 2, 10}}));
}

TEST(Graph, ConstantsAreFoldedAsTheyAreBuilt) {
  TensorGraph graph;
  const Tensor folded =
      reduce(Reduction::sum, transpose(constant(graph, {2, 2}, {1, 2, 3, 4}), {1, 0}) * 2.0, {1});
  ASSERT_NE(folded.values(), nullptr);
  EXPECT_EQ(*folded.values(), (Elements{8, 12}));
}

TEST(Graph, SimplifyingLeavesOneOfEachLiveNodeAndKeepsEveryInput) {
  TensorGraph graph;
  static_cast<void>(add_input(graph, "unused", {kBatch, 1}));
  const Tensor x = add_input(graph, "x", {kBatch, 2});
  static_cast<void>(map(MapFunction::exp, {x}));
  const Tensor layer = matmul(x * 3.0 + x * 3.0, constant(graph, {2, 2}, {1, 2, 3, 4}));
  add_output(constant(graph, {2}, {5, 6}) + layer, "y");
  simplify(graph);
  EXPECT_EQ(dump(graph),
            "%0  f32[N, 1]              = input\n"
            "%1  f32[N, 2]              = input\n"
            "%2  f32[1, 1]              = 3\n"
            "%3  f32[N, 2]              = multiply of %1 %2\n"
            "%4  f32[N, 2]              = add of %3 %3\n"
            "%5  f32[2, 2]              = constant\n"
            "%6  f32[1, 2]              = constant\n"
            "%7  f32[N, 2]              = matmul of %4 %5 %6\n"
            "%8  f32[N, 2]              = output of %7\n");
}

TEST(Graph, ShapesThatDoNotFitAreRefusedAndShown) {
  TensorGraph graph;
  const Tensor x = add_input(graph, "x", {kBatch, 3});
  EXPECT_EQ(graph_error([&] { static_cast<void>(matmul(x, x)); }),
            "the matrices do not fit, with [N, 3] and [N, 3]");
  EXPECT_EQ(graph_error([&] { static_cast<void>(slice(x, 1, 2, 2)); }),
            "an index is out of range, with [N, 3]");
  EXPECT_EQ(graph_error([&] { static_cast<void>(reshape(x, {3})); }),
            "[3] has another number of elements, with [N, 3]");
  EXPECT_EQ(graph_error([&] {
              add_input(graph, "huge", {1LL << 40, 1LL << 40});
            }),
            "a tensor of [1099511627776, 1099511627776] is past the limit of 268435456 elements");
}

TEST(Graph, TheVerifierNamesTheNodeThatAPassBroke) {
  TensorGraph graph;
  add_output(map(MapFunction::exp, {add_input(graph, "x", {kBatch, 3})}), "y");
  EXPECT_EQ(graph_error([&] { verify(graph); }), "no error");
  const auto broken = [&](const std::function<void(Node&)>& change) {
    TensorGraph copy = graph;
    change(copy.nodes[1]);
    return graph_error([&] { verify(copy); });
  };
  EXPECT_EQ(broken([](Node& node) { node.inputs = {2}; }),
            "node %1 of the graph: it comes before one of its inputs");
  EXPECT_EQ(broken([](Node& node) { node.type.shape[1] = 4; }),
            "node %1 of the graph: its type is not the one that its inputs give");
  EXPECT_EQ(broken([](Node& node) { node.operation = Requantise{}; }),
            "node %1 of the graph: its inputs are of the wrong kind, with [N, 3]");
}

}  // namespace
}  // namespace weft::codegen
