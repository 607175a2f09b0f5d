#include "gpu/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "gpu/source.h"

namespace weft::gpu {
namespace {

std::vector<std::string> files_to_try(const Library::Search& search) {
  const char* chosen = std::getenv(search.variable);
  if (chosen != nullptr && *chosen != 0) return {chosen};
  std::vector<std::string> files;
  const char* toolkit = std::getenv(search.toolkit_variable);
  for (const std::string& name : search.names) {
    files.push_back(name);
    if (toolkit == nullptr || *toolkit == 0) continue;
    for (const char* folder : {"lib64", "lib"})
      files.push_back(fmt::format("{}/{}/{}", toolkit, folder, name));
  }
  return files;
}

}  // namespace

Library::Library(const Search& search) {
  std::string reason;
  for (const std::string& file : files_to_try(search)) {
    handle_ = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    name_ = file;
    if (handle_ != nullptr) return;
    // A file that is there and will not load says more than one that is absent.
    const std::string error = dlerror();
    if (reason.empty() || !error.starts_with(file + ": cannot open")) reason = error;
  }
  throw Error(fmt::format("{} could not be loaded ({}); install it, or name its library in {}", search.what,
                          reason, search.variable));
}

void* Library::find(const char* name) const { return dlsym(handle_, name); }

void* Library::require(const char* name) const {
  void* function = find(name);
  if (function == nullptr) throw Error(fmt::format("{} has no {}; install a newer version", name_, name));
  return function;
}

std::string Library::identity(const char* function) const {
  Dl_info info{};
  if (dladdr(require(function), &info) == 0) return name_;
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::canonical(info.dli_fname, ignored);
  return fmt::format("{} {} {}", file.string(), std::filesystem::file_size(file, ignored),
                     std::filesystem::last_write_time(file, ignored).time_since_epoch().count());
}

}  // namespace weft::gpu
