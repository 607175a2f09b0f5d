// A material becomes the bytes of a .weft file. Uses the calling thread's oneTBB arena.
#pragma once

#include <limits>
#include <string>

#include "encoder/fit.h"
#include "encoder/plan/extra_sections.h"
#include "material/memory.h"

namespace weft::encoder {

inline constexpr double kDefaultBpp = 5;
inline constexpr double kMinBpp = 1;
inline constexpr double kMaxBpp = 24;

// Called often while training, from one thread at a time. It may throw to stop.
using StageCallback = std::function<void(std::string_view stage, double done)>;

struct EncodeOptions {
  // At most one of these three, except that a tiled shape goes with either of the others. With neither, the
  // material's own budget or target holds, else kDefaultBpp.
  std::optional<double> bpp;
  std::optional<double> psnr;
  std::string shape;

  std::optional<int> mips_per_tier;  // By default 3, or 1 for a material with hand-made mips.
  FitSettings fit;
  std::vector<ExtraPlanner> extras;
  uint64_t memory_limit = std::numeric_limits<uint64_t>::max();
  StageCallback progress = [](std::string_view, double) {};
  // By default the newest, or that of the shape.
  std::optional<int> format_version{};
};

struct Encoded {
  std::vector<uint8_t> file;
  MipQuality quality;
  std::vector<std::string> warnings;
  std::vector<std::string> missed_targets;
};

// Whether they name one of format 1's shapes, which leaves no choice of size.
[[nodiscard]] bool fixes_size(const EncodeOptions& options);

// The same material and options give the same bytes. Errors are std::runtime_error, or
// std::invalid_argument for a material that no file can hold.
[[nodiscard]] Encoded encode(const Material& material, const EncodeOptions& options);

// For a material that is not loaded yet: the likely plan, and about what encode() will allocate.
[[nodiscard]] container::Model estimate_plan(int width, int height, int channels,
                                             const EncodeOptions& options);
[[nodiscard]] uint64_t estimate_memory(int width, int height, int channels, const EncodeOptions& options);

using weft::require_memory;

}  // namespace weft::encoder
