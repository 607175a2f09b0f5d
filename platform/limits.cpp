#include "platform/os.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <limits>
#include <optional>
#include <system_error>

namespace weft::os {
namespace {

namespace fs = std::filesystem;

std::atomic<bool> interrupted{false};

void on_interrupt(int /*signal*/) { interrupted = true; }

std::optional<uint64_t> read_number(const fs::path& path, const std::string& after_word = "") {
  std::ifstream in(path);
  for (std::string word; word != after_word && in >> word;) {
  }
  uint64_t number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

// Farm schedulers limit a job through its control group or one above it.
uint64_t control_group_headroom() {
  uint64_t headroom = std::numeric_limits<uint64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    for (fs::path group = line.substr(line.rfind(':') + 1);; group = group.parent_path()) {
      const fs::path folder =
          fs::path(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") / group.relative_path();
      if (const auto limit = read_number(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
        const uint64_t used = read_number(folder / "memory.stat", unified ? "anon" : "total_rss").value_or(0);
        headroom = std::min(headroom, *limit - std::min(*limit, used));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return headroom;
}

uint64_t limit_headroom(int resource, const std::string& usage_field) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return std::numeric_limits<uint64_t>::max();
  }
  const uint64_t used = read_number("/proc/self/status", usage_field).value_or(0) * 1024;
  return limit.rlim_cur - std::min<uint64_t>(limit.rlim_cur, used);
}

int write_all(int file, std::span<const std::byte> bytes, Flush flush) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes = bytes.subspan(static_cast<size_t>(written));
  }
  return flush == Flush::later || fsync(file) == 0 || errno == EINVAL ? 0 : errno;
}

}  // namespace

void write_new_file(const fs::path& path, std::span<const std::byte> bytes, Flush flush) {
  // Past a file size limit the write must fail, not kill the process and leave the file.
  std::signal(SIGXFSZ, SIG_IGN);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category());
  int error = write_all(file, bytes, flush);
  if (close(file) != 0 && error == 0) error = errno;
  if (error != 0) {
    unlink(path.c_str());
    throw std::system_error(error, std::generic_category());
  }
}

std::optional<FileStamp> stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const auto nanoseconds = [](const timespec& time) {
    constexpr int64_t kMostSeconds = 9'000'000'000;  // A file can claim any year.
    return std::clamp<int64_t>(time.tv_sec, -kMostSeconds, kMostSeconds) * 1'000'000'000 + time.tv_nsec;
  };
  return FileStamp{static_cast<uint64_t>(status.st_size), status.st_ino, nanoseconds(status.st_mtim),
                   nanoseconds(status.st_ctim)};
}

void touch(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

uint64_t available_memory() {
  const auto free_kib = read_number("/proc/meminfo", "MemAvailable:");
  return std::min({free_kib ? *free_kib * 1024 : std::numeric_limits<uint64_t>::max(),
                   control_group_headroom(), limit_headroom(RLIMIT_AS, "VmSize:"),
                   limit_headroom(RLIMIT_DATA, "VmData:")});
}

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return interrupted;
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

int process_id() { return getpid(); }

fs::path executable_path() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored);
}

void* load_function(const fs::path& module, const char* name, std::string& error) {
  void* handle = dlopen(module.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) error = dlerror();
  return function;
}

}  // namespace weft::os
