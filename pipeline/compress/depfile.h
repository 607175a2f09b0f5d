#pragma once

#include <filesystem>
#include <vector>

#include "import/input.h"
#include "pipeline/compress/compress.h"

namespace weft {

// A rule, for both Make and Ninja, that says what a request's outputs are made from.
class Depfile {
 public:
  // `files` are the materials' outputs. Throws std::runtime_error if the depfile could not be written.
  Depfile(const CompressRequest& request, const Input& input, std::vector<std::filesystem::path> files);
  // Without write(), it dates back a folder that is a target, since any attempt makes that look up to date.
  ~Depfile();
  Depfile(const Depfile&) = delete;
  Depfile& operator=(const Depfile&) = delete;

  void write();

 private:
  // Folders are among them, so that a new map counts as a change.
  [[nodiscard]] std::vector<std::filesystem::path> dependencies() const;

  const CompressRequest& request_;
  const Input& input_;
  std::filesystem::path path_;
  std::vector<std::filesystem::path> files_;  // All outputs but the depfile.
  bool folder_is_target_ = false;
  bool written_ = false;
};

}  // namespace weft
