#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "gpu/source.h"
#include "tests/support/fixtures.h"

namespace weft::test {

inline gpu::Source kernel_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(test::source_path("tests/gpu/kernels/" + name)).rdbuf();
  return {text.str()};
}

}  // namespace weft::test
