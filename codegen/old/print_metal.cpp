// Metal has no integer dot product, so it always takes the portable one.
#include <fmt/core.h>

#include "codegen/old/printer.h"

namespace weft::codegen {
namespace {

constexpr std::string_view kMetalPrelude = R"(#include <metal_stdlib>

// Some of Apple's compilers declare this only in the namespace.
using metal::uint;

struct $Material {{
  device const unsigned char* bytes;  // From weft_write_gpu_buffer, at a multiple of 64.
{}}};

#define $Quad metal::uint4
FN uint $load1($Material m, uint base, uint offset) {{ return *reinterpret_cast<device const uint*>(m.bytes + base + offset); }}
FN $Quad $load4($Material m, uint base, uint offset) {{ return *reinterpret_cast<device const $Quad*>(m.bytes + base + offset); }}
FN $Quad $load2($Material m, uint base, uint offset) {{
  metal::uint2 pair = *reinterpret_cast<device const metal::uint2*>(m.bytes + base + offset);
  return $Quad(pair.x, pair.y, 0u, 0u);
}}
)";

constexpr std::string_view kMetalEntries = R"(
struct $Job {{
{0}}};

#define $WRITE(index, word) results[index] = word
#define $READ(index) lookups[index]

kernel void $decode_main(device const unsigned char* materials [[buffer(0)]], device uint* results [[buffer(1)]],
                         constant $Job& job [[buffer(3)]], {1}metal::uint2 id [[thread_position_in_grid]]) {{
  $Material m = {{materials + job.material{2}}};
{3}}}

kernel void $sample_main(device const unsigned char* materials [[buffer(0)]], device uint* results [[buffer(1)]],
                         device const uint* lookups [[buffer(2)]], constant $Job& job [[buffer(3)]],
                         {1}metal::uint2 id [[thread_position_in_grid]]) {{
  $Material m = {{materials + job.material{2}}};
{4}}}
)";

}  // namespace

Printer metal_printer(const PrinterNeeds& needs) {
  Printer printer;
  printer.header_extension = ".metal.h";
  printer.source_extension = ".metal";
  printer.words = {{"FN", "inline"},
                   {"TABLE", "constant"},
                   {"OUT", "thread"},
                   {"CODE", "uint"},
                   {"MAYBE_UNUSED", "__attribute__((unused))"},
                   {"UNROLL", R"x(_Pragma("unroll"))x"},
                   {"NO_UNROLL", R"x(_Pragma("nounroll"))x"},
                   {"AS_FLOAT", "as_type<float>"},
                   {"AS_UINT", "as_type<uint>"},
                   {"COUNT_BITS", "metal::popcount"},
                   {"FLOOR", "metal::floor"},
                   {"SQRT", "metal::sqrt"},
                   {"EXP2", "metal::exp2"},
                   {"LOG2", "metal::log2"}};
  std::string members;
  std::string readers;
  std::string parameters;
  std::string arguments;
  for (int plane = 0; plane < needs.texture_planes; ++plane) {
    members += fmt::format("  metal::texture2d<uint> plane{};\n", plane);
    readers += fmt::format(
        "FN $Quad $read_plane{0}($Material m, uint x, uint y) {{ return m.plane{0}.read(metal::uint2(x, y)); "
        "}}\n",
        plane);
    parameters += fmt::format("metal::texture2d<uint> plane{0} [[texture({0})]],\n{1:25}", plane, "");
    arguments += fmt::format(", plane{}", plane);
  }
  printer.prelude = fmt::format(kMetalPrelude, members) + readers;
  printer.entry_points =
      fmt::format(kMetalEntries, kJobFields, parameters, arguments, kDecodeBody, kSampleBody);
  return printer;
}

}  // namespace weft::codegen
