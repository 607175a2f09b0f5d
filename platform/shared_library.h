#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace weft::os {

// A library loaded at run time. It stays loaded, because libraries keep threads and exit handlers.
class SharedLibrary {
 public:
  // Whether libraries that are loaded later can use its symbols.
  enum class Scope { local, global };

  struct Failure {
    std::string reason;   // In the system's words.
    bool absent = false;  // No such file was found, as against one that would not load.
  };

  // `file` is a path, or a bare name for the system to search for. Sets `failure` if it returns nothing.
  [[nodiscard]] static std::optional<SharedLibrary> open(const std::filesystem::path& file, Failure& failure,
                                                         Scope scope = Scope::local);

  // Null if it is missing.
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

// The real path, with no links, of the loaded file that holds this symbol. Empty if none does.
[[nodiscard]] std::filesystem::path file_holding(const void* symbol);

}  // namespace weft::os
