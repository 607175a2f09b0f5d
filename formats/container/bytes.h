// Little-endian numbers in byte buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "formats/container/span.h"

namespace weft::container {

template <class T>
[[nodiscard]] T load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(uint8_t* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

// Reads zeros once past the end, so a caller can parse a whole record and then ask overran().
class Cursor {
 public:
  explicit Cursor(Bytes bytes) : rest_(bytes) {}

  Bytes take(size_t count) {
    if (count > rest_.size()) {
      overran_ = true;
      rest_ = {};
      return {};
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <class T>
  T read() {
    const Bytes taken = take(sizeof(T));
    return taken.empty() ? T{} : load<T>(taken.data());
  }

  [[nodiscard]] bool overran() const { return overran_; }
  [[nodiscard]] bool at_end() const { return !overran_ && rest_.empty(); }

 private:
  Bytes rest_;
  bool overran_ = false;
};

}  // namespace weft::container
