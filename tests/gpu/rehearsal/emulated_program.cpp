// Runs a CUDA program from its source, on the emulator: weft_emulated_program SOURCE.cu [ARGUMENT...]
// CPATH names the folders of its headers. The `nvcc` beside this file makes programs that call this one.
#include <cstdio>

#include "tests/emulator/cuda_program.h"
#include "tests/emulator/workshop.h"

int main(int argc, char** argv) {
  if (argc < 2) return std::fprintf(stderr, "usage: %s SOURCE.cu [ARGUMENT...]\n", argv[0]), 2;
  try {
    const std::string text = weft::emulator::Workshop({}).read(std::filesystem::absolute(argv[1]));
    return weft::emulator::run_cuda_program({"#include \"tests/gpu/rehearsal/bench_runtime.cuh\"\n" + text},
                                            "sm_90", {argv + 2, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
    return 1;
  }
}
