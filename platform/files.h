// Every call to the operating system that the standard library does not cover.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace weft::os {

// Whether a write returns only once its bytes are on the disk, so that a power cut cannot damage them.
enum class Flush { now, later };

// Creates `path`, which must not exist.
// Throws std::system_error, and then leaves no file.
void write_new_file(const std::filesystem::path& path, std::span<const std::byte> bytes,
                    Flush flush = Flush::now);

// What changes whenever a file's bytes do. Times are nanoseconds since 1970.
struct FileStamp {
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t modified = 0;
  int64_t changed = 0;  // Unlike `modified`, no program can set this back.
};

// Nothing unless `path` is, or links to, a regular file.
[[nodiscard]] std::optional<FileStamp> stamp_of(const std::filesystem::path& path);
// Makes now the file's time, if this user may write to it.
void touch(const std::filesystem::path& path);

// Bytes that this process can still allocate, within its control group's and its own limits.
[[nodiscard]] uint64_t available_memory();

// Makes Ctrl-C and a termination request set the returned flag. A second one ends the process.
const std::atomic<bool>& catch_interrupts();

[[nodiscard]] bool stderr_is_terminal();
[[nodiscard]] int process_id();
[[nodiscard]] std::filesystem::path executable_path();

// A function from a shared module, which stays loaded. Null, with `error` set, on failure.
[[nodiscard]] void* load_function(const std::filesystem::path& module, const char* name, std::string& error);

}  // namespace weft::os
