#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gpu/source.h"

namespace weft::emulator {

// Where the tests keep compiled kernels: a folder of the build, or $WEFT_TEST_KERNELS.
[[nodiscard]] std::filesystem::path kernel_folder();

[[nodiscard]] bool is_on_path(const std::string& program);

// A temporary folder that holds a source as kernel.cu, with its headers, and in which compilers run.
class Workshop {
 public:
  explicit Workshop(const gpu::Source& source);
  ~Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, std::string_view bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  struct Result {
    bool ok;
    std::string output;  // Both streams.
  };
  [[nodiscard]] Result run(const std::vector<std::string>& command) const;
  // The same, with the source's include folder and definitions added.
  [[nodiscard]] Result compile(std::vector<std::string> command) const;

 private:
  std::filesystem::path folder_;
  std::vector<std::string> definitions_;
};

}  // namespace weft::emulator
