// Checks device code with whichever hipRTC is found. `scripts/release-check rocm` brings ROCm 6's.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpu/compiler.h"
#include "tests/emulator/emulated_device.h"

namespace weft::test {

// The byte after each `key` in a code object's MessagePack notes. A number under 128 is its own byte.
inline std::vector<int> noted_numbers(const std::string& code, const std::string& key) {
  std::vector<int> numbers;
  for (size_t at = code.find(key); at != std::string::npos; at = code.find(key, at + 1))
    numbers.push_back(static_cast<uint8_t>(code[at + key.size()]));
  return numbers;
}

inline bool has_current_rocm() { return std::getenv("WEFT_TEST_ROCM") != nullptr; }

// Debian's ROCm 5.2 knows only the older cards.
inline void expect_hiprtc_compiles(const std::function<gpu::Source(const char* architecture)>& source_for) {
  const bool current = has_current_rocm();
  std::optional<gpu::Compiler> compiler;
  try {
    compiler.emplace(gpu::Kind::kHip);
  } catch (const gpu::Error& error) {
    ASSERT_FALSE(current) << error.what();
    GTEST_SKIP() << "hiprtc is missing: " << error.what();
  }
  for (const std::string architecture : emulator::kArchitectures) {
    if (!architecture.starts_with(current ? "gfx" : "gfx90a")) continue;
    SCOPED_TRACE(architecture);
    const gpu::Binary binary = compiler->compile(source_for(architecture.c_str()), architecture);
    EXPECT_EQ(binary.log, "");
    EXPECT_NE(binary.code.find("amdhsa--" + architecture), std::string::npos);
    const std::vector<int> waves = noted_numbers(binary.code, ".wavefront_size");
    ASSERT_FALSE(waves.empty()) << "there is no kernel";
    EXPECT_EQ(waves, std::vector(waves.size(), gpu::describe_architecture(architecture).wave_size));
    if (!current) continue;
    EXPECT_EQ(noted_numbers(binary.code, ".vgpr_spill_count"), std::vector(waves.size(), 0));
  }
}

}  // namespace weft::test
