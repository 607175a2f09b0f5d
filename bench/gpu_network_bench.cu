// Checks and times a compiled network on a card, and prints its milliseconds. scripts/gpu-check compiles
// mlp.onnx to mlp.cu in f16 and to reference.hpp in f32, and builds this with nvcc.
//   gpu_network_bench ROWS RUNS
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "mlp.cu"
#include "reference.hpp"

namespace {

void require(const char* problem) {
  if (problem == nullptr) return;
  std::fprintf(stderr, "gpu_network_bench: %s\n", problem);
  std::exit(1);
}

void require(cudaError_t status) { require(status == cudaSuccess ? nullptr : cudaGetErrorString(status)); }

// The step between rows is odd, so that every lane of a wave has some checked.
void check(const std::vector<float>& inputs, const std::vector<float>& outputs, size_t rows) {
  for (size_t row = 0; row < rows; row += rows / 4096 | 1) {
    float expected[mlp_OUTPUTS];
    reference_evaluate(&inputs[row * mlp_INPUTS], expected);
    for (int i = 0; i < mlp_OUTPUTS; ++i) {
      if (!(std::fabs(outputs[row * mlp_OUTPUTS + i] - expected[i]) < 1e-3F))
        require("the card's results differ from those of the C++");
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) require("usage: gpu_network_bench ROWS RUNS");
  const int rows = std::atoi(argv[1]), runs = std::atoi(argv[2]);
  if (rows < 1 || runs < 1) require("ROWS and RUNS must be positive");
  std::vector<float> inputs(mlp_input0_floats(rows)), outputs(mlp_output0_floats(rows));
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (float& input : inputs) input = normal(random);
  float *in = nullptr, *out = nullptr;
  require(cudaMalloc(&in, sizeof(float) * inputs.size()));
  require(cudaMalloc(&out, sizeof(float) * outputs.size()));
  require(cudaMemcpy(in, inputs.data(), sizeof(float) * inputs.size(), cudaMemcpyHostToDevice));

  // As gpu_network_bench.py does it. The first rounds let an idle card raise its clocks.
  double best = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) require(mlp_run(in, out, rows));
    require(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count() / runs);
  }
  require(cudaMemcpy(outputs.data(), out, sizeof(float) * outputs.size(), cudaMemcpyDeviceToHost));
  check(inputs, outputs, rows);
  std::printf("%.4f\n", best);
  return 0;
}
