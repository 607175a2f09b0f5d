// What differs between languages: how a few words are spelled, how memory is read, and the entry points.
#pragma once

#include <map>

#include "codegen/codegen.h"

namespace weft::codegen {

// All of its text is in the portable dialect. See code.h.
struct Printer {
  std::string header_extension;
  std::string source_extension;
  std::map<std::string, std::string, std::less<>> words;
  std::string first_lines;  // Of the stand-alone file.
  std::string shared;       // Comes before the prelude as it is, and has guards of its own.
  // Defines $Material, $Quad, $load1, $load2, $load4, and $read_planeN for textures.
  std::string prelude;
  std::string entry_points;
  std::string host_include;  // HIP wants it before any kernel.
  std::string shared_host;
  std::string host;
};

struct PrinterNeeds {
  int texture_planes = 0;
  bool cooperative_vectors = false;
  uint32_t kernel_contents = 0;
};

[[nodiscard]] Printer cuda_printer(Target target, const PrinterNeeds& needs);
[[nodiscard]] Printer glsl_printer(const PrinterNeeds& needs);
[[nodiscard]] Printer hlsl_printer(const PrinterNeeds& needs);
[[nodiscard]] Printer metal_printer(const PrinterNeeds& needs);

// Replaces the printer's words outside comments, and `$` everywhere.
[[nodiscard]] std::string spell(std::string_view text, const Printer& printer, std::string_view name);

// The shading languages' entry points. Each body needs `m`, `job`, `id`, and the macros $WRITE and $READ.
inline constexpr std::string_view kJobFields = R"(  uint material;  // Its offset in the buffer.
  int mip;
  int x;
  int y;
  int width;
  int height;
  uint mode;
  uint wrap;
  uint count;
)";

inline constexpr std::string_view kDecodeBody =
    R"(  if (int(id.x) >= job.width || int(id.y) >= job.height) return;
  $Texel t = $fetch(m, job.mip, job.x + int(id.x), job.y + int(id.y));
  int count = $channel_count(m);
  uint first = (id.y * uint(job.width) + id.x) * uint(count);
  $EACH_CHANNEL for (int channel = 0; channel < count; ++channel) $WRITE(first + uint(channel), $code(m, t, channel));
)";

inline constexpr std::string_view kSampleBody = R"(  if (id.x >= job.count) return;
  $Lookup lookup;
  lookup.u = AS_FLOAT($READ(8u * id.x));
  lookup.v = AS_FLOAT($READ(8u * id.x + 1u));
  lookup.lod = AS_FLOAT($READ(8u * id.x + 2u));
  lookup.seed = $READ(8u * id.x + 3u);
  lookup.gradients.du_dx = AS_FLOAT($READ(8u * id.x + 4u));
  lookup.gradients.dv_dx = AS_FLOAT($READ(8u * id.x + 5u));
  lookup.gradients.du_dy = AS_FLOAT($READ(8u * id.x + 6u));
  lookup.gradients.dv_dy = AS_FLOAT($READ(8u * id.x + 7u));
  float values[$CHANNELS];
  $sample(m, job.mode, job.wrap, lookup, values);
  int count = $channel_count(m);
  $EACH_CHANNEL for (int channel = 0; channel < count; ++channel) {
    $WRITE(id.x * uint(count) + uint(channel), AS_UINT(values[channel]));
  }
)";

}  // namespace weft::codegen
