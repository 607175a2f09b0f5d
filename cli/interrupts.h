#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace weft {

inline constexpr int kInterruptedStatus = 130;

// Catches Ctrl-C. Work that does not notice in a moment, as inside an image library, is ended with the
// process, after its unfinished files are removed.
class InterruptWatch {
 public:
  // With `json`, such an end also prints the error as an object.
  explicit InterruptWatch(bool json);
  ~InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  [[nodiscard]] bool interrupted() const { return interrupted_; }

 private:
  void watch(bool json);

  const std::atomic<bool>& interrupted_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace weft
