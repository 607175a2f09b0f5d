// What a test can see and set of the mock that stands in for all four of the vendors' libraries.
#pragma once

#include <string>

struct MockVendor {
  int device_count = 2;
  std::string failing;  // A function, by Weft's name for it, that returns `failure`.
  int failure = 1;
  int compiler_minor = 0;

  int live_objects = 0;
  int compilations = 0;
  int last_device = -1;  // On which a kernel last ran.
  std::string last_options;
};

extern "C" MockVendor* mock_vendor();
