#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "gpu/source.h"

namespace weft::test {

inline gpu::Source kernel_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(WEFT_SOURCE_DIR "/tests/gpu/kernels/" + name).rdbuf();
  return {text.str()};
}

}  // namespace weft::test
