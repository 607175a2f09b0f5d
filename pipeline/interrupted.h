#pragma once

#include <exception>

namespace weft {

// Thrown when a caller's `interrupted` function says to stop.
struct Interrupted : std::exception {
  [[nodiscard]] const char* what() const noexcept override {
    return "interrupted; unfinished files were not written";
  }
};

}  // namespace weft
