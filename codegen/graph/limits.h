// How large a network may be. docs/compile.md states these.
#pragma once

#include <cstdint>

namespace weft::codegen {

inline constexpr int kMostAxes = 8;
// In a tensor, for each of the batch.
inline constexpr int64_t kMostElements = 1 << 28;
inline constexpr int64_t kMostWeights = 1 << 23;
// In the graph. One of a file's nodes may need dozens.
inline constexpr int kMostOperations = 1 << 16;
// The values that are read or written while constants are folded, which bounds the time and memory taken.
inline constexpr int64_t kMostFolding = 1 << 26;
// The longest array that a thread holds, and so the most channels that a convolution has.
inline constexpr int kMostLanes = 1024;
// The same in a function, whose layers cannot be spread over threads.
inline constexpr int kMostFunctionLanes = 4096;

}  // namespace weft::codegen
