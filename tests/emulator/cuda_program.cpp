#include "tests/emulator/cuda_program.h"

#include <dlfcn.h>
#include <embedded/kCubHeader.h>
#include <embedded/kCudaRuntimeHeader.h>

#include "tests/emulator/emulated_device.h"

namespace weft::emulator {
namespace {

std::string with_plain_launches(std::string text) {
  for (size_t open = 0; (open = text.find("<<<")) != std::string::npos;) {
    const size_t name = text.find_last_of(" \n", open) + 1, close = text.find(">>>", open);
    text.replace(name, close + 3 - name,
                 "EmulatedLaunch(" + text.substr(open + 3, close - open - 3) + ").of(" +
                     text.substr(name, open - name) + ")");
  }
  return text;
}

}  // namespace

gpu::Module load_cuda_library(gpu::Source source, const std::string& architecture) {
  source.text = with_plain_launches(source.text);
  source.headers.insert(source.headers.end(),
                        {{"cuda_runtime.h", std::string(embedded::kCudaRuntimeHeader)},
                         {"cub/device/device_radix_sort.cuh", std::string(embedded::kCubHeader)},
                         {"cub/device/device_scan.cuh", ""}});
  return make_device(architecture, {.optimisation = 0})->compile(source);
}

int run_cuda_program(gpu::Source source, const std::string& architecture,
                     std::vector<std::string> arguments) {
  const gpu::Module module = load_cuda_library(std::move(source), architecture);
  auto* entry = reinterpret_cast<int (*)(int, char**)>(dlsym(module.handle.get(), "weft_program_main"));
  if (entry == nullptr) throw gpu::Error("the program has no main after <cuda_runtime.h>");
  arguments.insert(arguments.begin(), "program");
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  return entry(static_cast<int>(arguments.size()), pointers.data());
}

}  // namespace weft::emulator
