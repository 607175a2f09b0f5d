// The vendors' shared libraries. library.cpp has this folder's calls to the operating system.
#pragma once

#include <string>
#include <vector>

namespace weft::gpu {

// It stays loaded, because drivers keep threads and exit handlers.
class Library {
 public:
  struct Search {
    const char* what;                // For messages, such as "the NVIDIA driver".
    const char* variable;            // If set, this environment variable names the only file to try.
    const char* toolkit_variable;    // Names a folder whose lib64 and lib are tried after the loader's own.
    std::vector<std::string> names;  // Best first.
  };
  // Throws gpu::Error.
  explicit Library(const Search& search);

  // Null if it is missing.
  [[nodiscard]] void* find(const char* name) const;

  // Throws gpu::Error if it is missing.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(require(name));
  }

  // The real path, size and date of the file that holds this function. They change with any update.
  [[nodiscard]] std::string identity(const char* function) const;

 private:
  [[nodiscard]] void* require(const char* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace weft::gpu
