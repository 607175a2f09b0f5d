// Generates networks' code and runs it, as the manual tells a user to.
#pragma once

#include "codegen/graph/split/schedule.h"
#include "codegen/network/network.h"

namespace weft::test {

// The floats of each input, or of each output.
using Tensors = std::vector<std::vector<float>>;

struct NetworkCase {
  codegen::split::Schedule schedule;
  Tensors inputs;
  int64_t batch = 1;

  // What generated code takes as the batch size: for a function, its number of rows.
  [[nodiscard]] uint32_t count() const;
};

// `where` is a language, or an architecture for the emulator to run CUDA as. It sets the options' target and
// name. C++ and CUDA take one compilation for all cases, and WGSL one browser. Failures throw.
[[nodiscard]] std::vector<Tensors> run_networks(const std::string& where,
                                                const std::vector<NetworkCase>& cases,
                                                codegen::NetworkOptions options = {});

// The ways that run_networks has.
struct GeneratedCase {
  const NetworkCase& given;
  std::string name;
  codegen::NetworkCode code;

  // Empty if there is no such file.
  [[nodiscard]] std::string file(const std::string& file_name) const;
};
[[nodiscard]] std::vector<Tensors> run_on_host(const std::vector<GeneratedCase>& cases,
                                               const std::string& where);
[[nodiscard]] Tensors run_dispatches(const GeneratedCase& one, codegen::Target target);

}  // namespace weft::test
