// Networks of the kinds that people compile, with seeded weights, and the check of their generated code.
#pragma once

#include "codegen/graph/builder.h"
#include "tests/codegen/network/runners.h"

namespace weft::test {

// Whole numbers keep every value of a small network exact, even in halves.
enum class Numbers { real, whole };

// Layers with ReLU between them. The first size is the input's.
[[nodiscard]] codegen::TensorGraph perceptron(const std::vector<int>& sizes, Numbers numbers = Numbers::real);

// Waves of a position, a skip connection, layer normalisation and a softmax. It has two inputs and two
// outputs.
[[nodiscard]] codegen::TensorGraph radiance_field();

// Three 3x3 convolutions of an image with three channels, the second with a stride of 2.
[[nodiscard]] codegen::TensorGraph convolutions(int height, int width, int channels);

// A layer, less its mean over the batch, and then another.
[[nodiscard]] codegen::TensorGraph centred_layers();

[[nodiscard]] codegen::split::Schedule schedule_of(codegen::TensorGraph graph);

struct Trial {
  std::string where;  // As run_networks takes it.
  codegen::NetworkOptions options = {};
  int batch = 3;
  double tolerance = 2e-4;  // As a share of an output's largest value, or of 1.
  Numbers inputs = Numbers::real;
};

// Fails the test unless each graph's generated code gives what the interpreter does.
void expect_as_interpreted(const std::vector<codegen::TensorGraph>& graphs, const Trial& trial);

}  // namespace weft::test
