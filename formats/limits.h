// What Weft refuses to read. docs/inputs.md states the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

inline constexpr uint64_t kMiB = 1 << 20;

inline constexpr uint64_t kMaxImageFileBytes = 8192 * kMiB;
inline constexpr uint64_t kMaxManifestBytes = 16 * kMiB;
inline constexpr uint64_t kMaxModelBytes = 4096 * kMiB;
inline constexpr uint64_t kMaxModelJsonBytes = 1024 * kMiB;
inline constexpr size_t kMaxMappedTriangles = 1 << 24;  // For one set of textures.
inline constexpr size_t kMaxJsonDepth = 128;
inline constexpr size_t kMaxJsonValues = 10'000'000;
inline constexpr size_t kMaxGraphDepth = 256;  // Of MaterialX nodes.
inline constexpr size_t kMaxGraphSteps = 2'000'000;
inline constexpr size_t kMaxIncludedFiles = 256;
inline constexpr size_t kMaxInputFiles = 20'000;
inline constexpr int kMaxFolderDepth = 8;

}  // namespace weft
