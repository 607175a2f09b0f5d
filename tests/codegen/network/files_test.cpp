// What the generator writes, and what it refuses.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "codegen/ir/parse.h"
#include "codegen/network/function.h"
#include "tests/codegen/network/networks.h"
#include "tests/emulator/workshop.h"

namespace weft::test {
namespace {

using codegen::NetworkOptions;
using codegen::Precision;
using codegen::Target;
using codegen::TensorGraph;
using codegen::WeightPlace;
using Names = std::vector<std::string>;

codegen::NetworkCode code_for(const TensorGraph& graph, const NetworkOptions& options) {
  return generate_network(schedule_of(graph), options);
}

Names file_names(const TensorGraph& graph, const NetworkOptions& options) {
  Names names;
  for (const codegen::File& file : code_for(graph, options).files) names.push_back(file.name);
  return names;
}

std::string refusal(const TensorGraph& graph, const NetworkOptions& options) {
  try {
    return code_for(graph, options).files[0].name;
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

TEST(NetworkFiles, AreThoseThatTheManualLists) {
  const TensorGraph function = perceptron({4, 8, 2}), kernels = convolutions(8, 8, 4);
  EXPECT_EQ(file_names(function, {Target::cpp, "n"}), (Names{"n.hpp", "n.cpp"}));
  EXPECT_EQ(file_names(function, {Target::cuda, "n", Precision::f16, WeightPlace::buffer}),
            (Names{"n.cuh", "n.cu", "n.weights"}));
  EXPECT_EQ(file_names(function, {Target::glsl, "n"}), (Names{"n.glsl", "n.comp", "n.json"}));
  EXPECT_EQ(file_names(kernels, {Target::cpp, "n"}), Names{"n.hpp"});
  EXPECT_EQ(file_names(kernels, {Target::hip, "n"}), Names{"n.hip"});
  EXPECT_EQ(file_names(kernels, {Target::hlsl, "n"}), (Names{"n.hlsl", "n.json"}));
  EXPECT_EQ(file_names(kernels, {Target::glsl, "n"}), (Names{"n_0.comp", "n_1.comp", "n_2.comp", "n.json"}));
}

TEST(NetworkFiles, ATensorsNameIsOnlyTextInTheJson) {
  const std::string name = "*/ \"x\" $y\n#error {0}";
  TensorGraph graph;
  add_output(add_input(graph, name, {codegen::kBatch, 2}) * 2.0, "not UTF-8: \xff #error");
  for (const codegen::Language& language : codegen::languages()) {
    for (const codegen::File& file : code_for(graph, {language.target, "n"}).files) {
      if (file.name == "n.json") {
        EXPECT_EQ(nlohmann::json::parse(file.text)["buffers"][1]["name"], name);
      } else {
        EXPECT_EQ(file.text.find("#error {0}"), std::string::npos) << file.name;
        EXPECT_EQ(file.text.find("not UTF-8"), std::string::npos) << file.name;
      }
    }
  }
}

TEST(NetworkFiles, CodeDoesNotGrowWithLayersOrImages) {
  const auto size = [](const TensorGraph& graph) {
    return code_for(graph, {Target::hlsl, "n", Precision::f32, WeightPlace::buffer}).files[0].text.size();
  };
  EXPECT_LT(size(perceptron({32, 256, 256, 16})), 1.2 * size(perceptron({32, 32, 32, 16})));
  EXPECT_LT(size(convolutions(2160, 3840, 16)), 1.2 * size(convolutions(12, 12, 16)));
}

TEST(NetworkFiles, AShaderGetsABufferForManyWeights) {
  const TensorGraph wide = perceptron({300, 300});
  EXPECT_EQ(code_for(wide, {Target::wgsl}).weights, WeightPlace::buffer);
  EXPECT_EQ(code_for(wide, {Target::cpp}).weights, WeightPlace::baked);
  EXPECT_EQ(refusal(wide, {.target = Target::wgsl, .weights = WeightPlace::baked}),
            "the network has 90000 weights, and a shader can hold 65536; use --weights buffer");
}

TEST(NetworkFiles, OptionsThatCannotWorkAreRefused) {
  TensorGraph graph;
  add_output(matmul(add_input(graph, "in", {codegen::kBatch, 2}), constant(graph, {2, 2}, {1, 70000, 2, 3})),
             "out");
  for (codegen::Node& node : graph.nodes) node.origin = "the layer";
  EXPECT_EQ(refusal(graph, {.precision = Precision::f16}),
            "the layer: a weight of 70000 is too large for 16 bits; use --precision f32");
  EXPECT_EQ(refusal(graph, {.cooperative_vectors = true}), "--cooperative-vectors is only for --target glsl");
  EXPECT_EQ(refusal(graph, {.target = Target::glsl, .cooperative_vectors = true}),
            "--cooperative-vectors needs --precision f16");
  EXPECT_EQ(refusal(graph, {Target::glsl, "n", Precision::f16, WeightPlace::baked, true}),
            "--cooperative-vectors needs --weights buffer");
}

TEST(NetworkFunction, TwoCanServeOtherCodeInOneModule) {
  TensorGraph first, second;
  add_output(matmul(add_input(first, "in", {codegen::kBatch, 2}), constant(first, {2, 2}, {1, 2, 3, 4})),
             "out");
  add_output(matmul(add_input(second, "in", {codegen::kBatch, 2}), constant(second, {2, 1}, {5, 6})), "out");
  codegen::ir::Module module;
  for (const auto& [name, graph] : {std::pair{"$first", first}, std::pair{"$second", second}}) {
    codegen::network::WeightStore weights(Target::cpp, WeightPlace::baked, name + std::string("_"), 0);
    codegen::network::add_function(module, name, schedule_of(graph), {Target::cpp}, weights);
  }
  codegen::ir::parse(module, R"(float $shade() {
    float x[2] = {1.0f, 1.0f};
    float y[2];
    float z[1];
    $first(x, y);
    $second(y, z);
    return z[0];
  })");
  const emulator::Workshop workshop({print(module, Target::cpp, "both", "").header.text +
                                     "int main() { return both_shade() == 56 ? 0 : 1; }"});
  const auto [ok, output] = workshop.run({"sh", "-c", "c++ -std=c++17 -x c++ kernel.cu -o both && ./both"});
  EXPECT_TRUE(ok) << output;
}

}  // namespace
}  // namespace weft::test
