#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "gpu/source.h"

namespace weft::test {

inline void expect_error(const std::function<void()>& action, std::string_view words) {
  try {
    action();
    ADD_FAILURE() << "expected an error with: " << words;
  } catch (const gpu::Error& error) {
    EXPECT_NE(std::string_view(error.what()).find(words), std::string_view::npos) << error.what();
  }
}

}  // namespace weft::test
