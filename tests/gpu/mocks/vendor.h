// What a test can see and set of the mock that stands in for all four of the vendors' libraries.
#pragma once

#include <string>
#include <vector>

struct MockVendor {
  int device_count = 2;
  std::string failing;  // A function, by Weft's name for it, that returns `failure`.
  int failure = 1;
  int driver_version = 13000;
  int compiler_minor = 0;
  std::vector<int> capabilities = {75, 89, 90, 120};  // That NVRTC knows.
  std::string builtins;  // A library that compiling opens by this name, as NVRTC does.

  int live_objects = 0;
  int compilations = 0;
  int last_device = -1;  // On which a kernel last ran.
  std::string last_options;
  std::string last_code;  // That was loaded.
};

extern "C" MockVendor* mock_vendor();
