#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::test {

// The variable lets a test program run on another machine.
inline std::string source_path(const std::string& path) {
  const char* moved = std::getenv("WEFT_SOURCE_DIR");
  return std::string(moved != nullptr ? moved : WEFT_SOURCE_DIR) + "/" + path;
}

inline std::string fixture_path(const std::string& name) { return source_path("tests/fixtures/" + name); }

inline std::vector<uint8_t> read_fixture(const std::string& name) {
  std::ifstream in(fixture_path(name), std::ios::binary);
  if (!in) throw std::runtime_error(fixture_path(name) + " cannot be read");
  return {std::istreambuf_iterator<char>(in), {}};
}

}  // namespace weft::test
