#include <fmt/core.h>

#include "codegen/old/printer.h"

namespace weft::codegen {
namespace {

constexpr std::string_view kHlslPrelude = R"(#ifndef $SPACE
#define $SPACE space0
#endif

// It may hold many materials from weft_write_gpu_buffer.
ByteAddressBuffer $buffer : register(t0, $SPACE);

struct $Material {
  uint offset;  // In bytes, and a multiple of 64.
};

#define $Quad uint4
FN uint $load1($Material m, uint base, uint offset) { return $buffer.Load(m.offset + base + offset); }
FN $Quad $load2($Material m, uint base, uint offset) { return uint4($buffer.Load2(m.offset + base + offset), 0u, 0u); }
FN $Quad $load4($Material m, uint base, uint offset) { return $buffer.Load4(m.offset + base + offset); }

#if !defined(WEFT_NO_DOT_PRODUCT) && defined(__SHADER_TARGET_MAJOR)
#if __SHADER_TARGET_MAJOR * 100 + __SHADER_TARGET_MINOR >= 604
#define $HAS_DOT
FN int $dot(uint a, uint b, int sum) { return dot4add_i8packed(a, b, sum); }
#endif
#endif
)";

constexpr std::string_view kHlslEntries = R"(
struct $Job {{
{}}};

RWByteAddressBuffer $results : register(u1, $SPACE);
ByteAddressBuffer $lookups : register(t2, $SPACE);
cbuffer $Constants : register(b3, $SPACE) {{ $Job job; }};
#define $WRITE(index, word) $results.Store(4u * (index), word)
#define $READ(index) $lookups.Load(4u * (index))

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {{
  $Material m = {{job.material}};
{}}}

[numthreads(64, 1, 1)]
void sample_main(uint3 id : SV_DispatchThreadID) {{
  $Material m = {{job.material}};
{}}}
)";

}  // namespace

Printer hlsl_printer(const PrinterNeeds& needs) {
  Printer printer;
  printer.header_extension = ".hlsli";
  printer.source_extension = ".hlsl";
  printer.words = {{"FN", ""},
                   {"TABLE", "static const"},
                   {"OUT", "out"},
                   {"CODE", "uint"},
                   {"MAYBE_UNUSED", ""},
                   {"UNROLL", "[unroll]"},
                   {"NO_UNROLL", "[loop]"},
                   {"AS_FLOAT", "asfloat"},
                   {"AS_UINT", "asuint"},
                   {"COUNT_BITS", "countbits"},
                   {"FLOOR", "floor"},
                   {"SQRT", "sqrt"},
                   {"EXP2", "exp2"},
                   {"LOG2", "log2"}};
  printer.prelude = kHlslPrelude;
  for (int plane = 0; plane < needs.texture_planes; ++plane) {
    printer.prelude += fmt::format(
        "Texture2D<uint4> $plane{0} : register(t{1}, $SPACE);\n"
        "FN $Quad $read_plane{0}($Material m, uint x, uint y) {{ return $plane{0}.Load(int3(x, y, 0)); }}\n",
        plane, 4 + plane);
  }
  printer.entry_points = fmt::format(kHlslEntries, kJobFields, kDecodeBody, kSampleBody);
  return printer;
}

}  // namespace weft::codegen
