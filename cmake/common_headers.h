// The library headers that most files include. The checks' builds precompile them.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

// GCC would compile parts of these into every file, even into those that have no use for them.
#ifdef __clang__
#include <tbb/parallel_for.h>

#include <nlohmann/json.hpp>
#endif
