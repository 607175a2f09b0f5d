#pragma once

#include <filesystem>
#include <vector>

#include "encoder/decoded_file.h"
#include "material/material.h"

namespace weft {

// A .weft file, read and verified. Errors are std::runtime_error and name the file.
class WeftFile {
 public:
  explicit WeftFile(const std::filesystem::path& path);

  [[nodiscard]] container::Bytes bytes() const { return bytes_; }
  [[nodiscard]] const encoder::DecodedFile& decoded() const { return decoded_; }
  [[nodiscard]] const container::Model& model() const { return decoded_.model(); }
  [[nodiscard]] std::vector<Channel> channels_of(int map) const;

 private:
  std::vector<uint8_t> bytes_;
  encoder::DecodedFile decoded_;
};

}  // namespace weft
