// What the benchmark programs share.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "import/input.h"

namespace weft::bench {

template <class Body>
int run_program(int argc, char** argv, int expected, const char* usage, const Body& body) {
  if (argc != 1 + expected) {
    std::fprintf(stderr, "usage: %s %s\n", argv[0], usage);
    return 2;
  }
  try {
    body(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

// The shortest of several runs, which is the one least disturbed.
template <class Work>
double best_seconds(int runs, const Work& work) {
  double best = 1e30;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

inline Material load_first_material(const std::string& input) {
  std::vector<std::string> warnings;
  return load_material(resolve_input({input}, {}).materials.front(), warnings);
}

}  // namespace weft::bench
