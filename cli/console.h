#pragma once

#include <chrono>
#include <string>

namespace weft {

// Thrown by a command that has already said why it failed.
struct AlreadyReported : std::exception {};

// Throws std::runtime_error if standard output cannot take it.
void print(std::string_view text);
// Like the next two, on standard error.
void print_note(std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);

// Such as "2m05s".
[[nodiscard]] std::string duration_text(double seconds);

// A bar with the time left, on standard error. A log file gets a line now and then instead.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::string_view material, std::string_view stage, double done);
  // Makes way for other output.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_;
  bool drawn_ = false;
  double last_done_ = 2;
  Clock::time_point started_;
  Clock::time_point shown_;
};

}  // namespace weft
