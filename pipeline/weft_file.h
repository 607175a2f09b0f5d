#pragma once

#include <filesystem>
#include <vector>

#include "codes/decoded_file.h"
#include "material/material.h"
#include "weft/transcode.h"

namespace weft {

// A .weft file, read and verified. Errors are std::runtime_error and name the file.
class WeftFile {
 public:
  explicit WeftFile(const std::filesystem::path& path);

  [[nodiscard]] container::Bytes bytes() const { return bytes_; }
  [[nodiscard]] const encoder::DecodedFile& decoded() const { return decoded_; }
  [[nodiscard]] const container::Model& model() const { return decoded_.model(); }
  [[nodiscard]] const container::Sections& sections() const { return decoded_.sections(); }
  [[nodiscard]] std::vector<Channel> channels_of(int map) const;
  // The map in its default BCn format.
  [[nodiscard]] weft_texture texture_of(int map) const;

 private:
  std::vector<uint8_t> bytes_;
  encoder::DecodedFile decoded_;
};

// A name from a file, made unable to steer a terminal.
[[nodiscard]] std::string printable_name(std::string_view name);

}  // namespace weft
