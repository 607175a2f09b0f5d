#include "platform/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <system_error>

#include "platform/os.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view cause) {
  throw std::runtime_error(fmt::format("{}: cannot write: {}", path.string(), cause));
}

}  // namespace

Outputs::Outputs(std::vector<fs::path> inputs) : inputs_(std::move(inputs)) {}

Outputs::~Outputs() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.temporary, ignored);
  // Only an empty folder can be removed, so this keeps those that hold committed files.
  for (auto folder = created_folders_.rbegin(); folder != created_folders_.rend(); ++folder) {
    fs::remove(*folder, ignored);
  }
}

void Outputs::check(const fs::path& path) { fs::remove(write_temporary(path, {})); }

void Outputs::stage(const fs::path& path, std::span<const std::byte> bytes) {
  if (std::any_of(staged_.begin(), staged_.end(), [&](const Staged& file) { return file.final == path; })) {
    fail(path, "two outputs have this name; rename one of their sources");
  }
  staged_.push_back({write_temporary(path, bytes), path});
}

void Outputs::commit() {
  for (const Staged& file : staged_) {
    std::error_code error;
    fs::rename(file.temporary, file.final, error);
    if (error) fail(file.final, error.message());
  }
  staged_.clear();
}

void Outputs::create_folders(const fs::path& folder) {
  if (folder.empty() || fs::exists(folder)) return;
  create_folders(folder.parent_path());
  if (fs::create_directory(folder)) created_folders_.push_back(folder);
}

fs::path Outputs::write_temporary(const fs::path& path, std::span<const std::byte> bytes) {
  try {
    if (fs::is_directory(path) || !path.has_filename()) fail(path, "it is a folder; name a file");
    if (fs::exists(path)) {
      if (!fs::is_regular_file(path)) fail(path, "it is not a regular file");
      for (const fs::path& input : inputs_) {
        std::error_code missing;
        if (fs::equivalent(path, input, missing)) fail(path, "it is an input; choose another output");
      }
    }
    create_folders(path.parent_path());
    fs::path temporary = path.parent_path() / temporary_name();
    os::write_new_file(temporary, bytes);
    return temporary;
  } catch (const std::system_error& error) {
    fail(path, error.code().message());
  }
}

std::string temporary_name() {
  // Machines that share a folder can share a process id.
  return fmt::format(".weft-{}-{:08x}.tmp", os::process_id(), std::random_device()());
}

bool is_temporary_name(std::string_view name) { return name.starts_with(".weft-") && name.ends_with(".tmp"); }

std::string safe_file_name(std::string_view name) {
  constexpr std::string_view kReserved = "/\\:*?\"<>|";
  constexpr size_t kMaxBytes = 240;  // Leaves room for a mip number and an extension.
  size_t length = std::min(name.size(), kMaxBytes);
  while (length > 0 && length < name.size() && (name[length] & 0xC0) == 0x80) --length;
  std::string safe(name.substr(0, length));
  for (char& c : safe) {
    if (static_cast<unsigned char>(c) < 0x20 || kReserved.find(c) != std::string_view::npos) c = '_';
  }
  if (safe.find_first_not_of('.') == std::string::npos) safe.insert(0, "_");
  return safe;
}

}  // namespace weft
