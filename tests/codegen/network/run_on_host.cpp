// C++, and CUDA in the emulator, through the generated host functions.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "tests/codegen/network/runners.h"
#include "tests/emulator/cuda_program.h"

namespace weft::test {
namespace {

using codegen::split::Buffer;

// Calls NAME_run with an array of the inputs and outputs.
std::string caller_of(const GeneratedCase& one, bool on_card) {
  const codegen::split::Schedule& schedule = one.given.schedule;
  std::string arguments;
  for (size_t i = 0; i < schedule.buffers.size(); ++i) {
    const Buffer::Kind kind = schedule.buffers[i].kind;
    if (kind == Buffer::Kind::input || kind == Buffer::Kind::output)
      arguments += fmt::format("buffers[{}], ", i);
  }
  if (one.code.weights == codegen::WeightPlace::buffer) arguments += "weights, ";
  std::string before, after;
  if (on_card && !schedule.is_function) {
    before = fmt::format("float* scratch; cudaMalloc(&scratch, 4 * {}_scratch_floats(batch));", one.name);
    after = "cudaFree(scratch);";
    arguments += "scratch, ";
  }
  return fmt::format(R"(
extern "C" const char* call_{0}(float** buffers, const unsigned* weights, unsigned batch) {{
  {1} const char* problem = {0}_run({2}batch); {3}
  return problem;
}}
)",
                     one.name, before, arguments, after);
}

Tensors call(const gpu::Module& library, const GeneratedCase& one) {
  Tensors tensors = one.given.inputs;
  for (const Buffer& buffer : one.given.schedule.buffers) {
    if (buffer.kind == Buffer::Kind::output) tensors.emplace_back(buffer.size.at(one.given.batch), NAN);
  }
  std::vector<float*> pointers;
  pointers.reserve(tensors.size());
  for (std::vector<float>& tensor : tensors) pointers.push_back(tensor.data());
  const std::string bytes = one.file(one.name + ".weights");
  std::vector<unsigned> weights(bytes.size() / 4);
  if (!bytes.empty()) std::memcpy(weights.data(), bytes.data(), bytes.size());
  const auto run = reinterpret_cast<const char* (*)(float**, const unsigned*, unsigned)>(
      dlsym(library.handle.get(), ("call_" + one.name).c_str()));
  if (const char* problem = run(pointers.data(), weights.data(), one.given.count()))
    throw std::runtime_error(problem);
  return {tensors.begin() + std::ssize(one.given.inputs), tensors.end()};
}

}  // namespace

std::vector<Tensors> run_on_host(const std::vector<GeneratedCase>& cases, const std::string& where) {
  const bool on_card = where != "cpp";
  gpu::Source source;
  for (const GeneratedCase& one : cases) {
    const std::string file = one.name + (on_card ? ".cu" : one.given.schedule.is_function ? ".cpp" : ".hpp");
    source.headers.push_back({file, one.file(file)});
    source.text += fmt::format("#include \"{}\"\n{}", file, caller_of(one, on_card));
  }
  const gpu::Module library = emulator::load_cuda_library(source, on_card ? where : "gfx1030");
  std::vector<Tensors> outputs;
  outputs.reserve(cases.size());
  for (const GeneratedCase& one : cases) outputs.push_back(call(library, one));
  return outputs;
}

}  // namespace weft::test
