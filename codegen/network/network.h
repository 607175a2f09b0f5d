// Turns a network of floats into the files that `weft compile` writes. docs/network-code.md describes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/targets/target.h"

namespace weft::codegen {

namespace split {
struct Schedule;
}

// Of the weights of products and convolutions. Inputs, outputs and sums are always 32-bit floats.
enum class Precision { f32, f16 };

enum class WeightPlace { baked, buffer };

struct NetworkOptions {
  Target target = Target::cpp;
  std::string name = "network";  // Starts every identifier and file name.
  Precision precision = Precision::f32;
  // By default baked, unless there are more than a shader compiles well, or cooperative vectors read them.
  std::optional<WeightPlace> weights = {};
  bool cooperative_vectors = false;
};

struct NetworkCode {
  // Source, then NAME.json for a shading language, then the bytes of NAME.weights if they are in a buffer.
  std::vector<File> files;
  WeightPlace weights = WeightPlace::baked;
  // For CUDA and HIP, the stand-alone file up to its host code: what NVRTC and hipRTC take.
  std::string device_code;
};

// Empty, or why the options cannot go together, whatever the network.
[[nodiscard]] std::string problem_with(const NetworkOptions& options);

// The names of inputs and outputs reach only NAME.json. Throws std::invalid_argument, with a message for the
// user, if the options do not suit the network.
[[nodiscard]] NetworkCode generate_network(const split::Schedule& schedule, const NetworkOptions& options);

}  // namespace weft::codegen
