#include <fmt/core.h>

#include "codegen/old/printer.h"

namespace weft::codegen {
namespace {

constexpr std::string_view kGlslPrelude = R"(#extension GL_EXT_control_flow_attributes : require

#ifndef $SET
#define $SET 0
#endif
#ifndef $BINDING
#define $BINDING 0
#endif

// Three views of one buffer, which may hold many materials from weft_write_gpu_buffer.
layout(std430, set = $SET, binding = $BINDING) readonly buffer $Words { uint $words[]; };
layout(std430, set = $SET, binding = $BINDING) readonly buffer $Pairs { uvec2 $pairs[]; };
layout(std430, set = $SET, binding = $BINDING) readonly buffer $Quads { uvec4 $quads[]; };

struct $Material {
  uint offset;  // In bytes, and a multiple of 64.
};

#define $Quad uvec4
FN uint $load1($Material m, uint base, uint offset) { return $words[(m.offset + base + offset) >> 2]; }
FN $Quad $load2($Material m, uint base, uint offset) { return uvec4($pairs[(m.offset + base + offset) >> 3], 0u, 0u); }
FN $Quad $load4($Material m, uint base, uint offset) { return $quads[(m.offset + base + offset) >> 4]; }

// Needs the feature shaderIntegerDotProduct. Older compilers lack GL_EXT_integer_dot_product, so this
// names the instruction itself: OpSDot on packed bytes.
#ifndef WEFT_NO_DOT_PRODUCT
#extension GL_EXT_spirv_intrinsics : require
#define $HAS_DOT
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int $signed_dot(uint a, uint b, spirv_literal int packing);
FN int $dot(uint a, uint b, int sum) { return sum + $signed_dot(a, b, 0); }
#endif
)";

constexpr std::string_view kGlslTextures = R"(
#extension GL_EXT_samplerless_texture_functions : require
#ifndef $TEXTURE_BINDING
#define $TEXTURE_BINDING 4
#endif
)";

constexpr std::string_view kGlslVectors = R"(
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#define $VECTOR(type, size, name) coopvecNV<type, size> name
#define $MULTIPLY(products, operands, m, start, rows, columns) \
  coopVecMatMulNV(products, operands, gl_ComponentTypeSignedInt8PackedNV, $words, m.offset + start, \
                  gl_ComponentTypeSignedInt8NV, rows, columns, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, columns)
)";

constexpr std::string_view kGlslEntry = R"(
layout(std430, set = $SET, binding = 1) writeonly buffer $Results {{ uint $results[]; }};
layout(std430, set = $SET, binding = 2) readonly buffer $Lookups {{ uint $lookups[]; }};
layout(std140, set = $SET, binding = 3) uniform $Job {{
{}}} job;
#define $WRITE(index, word) $results[index] = word
#define $READ(index) $lookups[index]

// Decodes a rectangle, or with WEFT_SAMPLE defined, samples a list.
#ifndef WEFT_SAMPLE
layout(local_size_x = 8, local_size_y = 8) in;
#else
layout(local_size_x = 64) in;
#endif

void main() {{
  $Material m = $Material(job.material);
  uvec3 id = gl_GlobalInvocationID;
#ifndef WEFT_SAMPLE
{}#else
{}#endif
}}
)";

}  // namespace

Printer glsl_printer(const PrinterNeeds& needs) {
  Printer printer;
  printer.header_extension = ".glsl";
  printer.source_extension = ".comp";
  printer.words = {{"FN", ""},
                   {"TABLE", "const"},
                   {"OUT", "out"},
                   {"CODE", "uint"},
                   {"MAYBE_UNUSED", ""},
                   {"UNROLL", "[[unroll]]"},
                   {"NO_UNROLL", "[[dont_unroll]]"},
                   {"AS_FLOAT", "uintBitsToFloat"},
                   {"AS_UINT", "floatBitsToUint"},
                   {"COUNT_BITS", "bitCount"},
                   {"FLOOR", "floor"},
                   {"SQRT", "sqrt"},
                   {"EXP2", "exp2"},
                   {"LOG2", "log2"}};
  printer.first_lines = "#version 460\n";
  printer.prelude = kGlslPrelude;
  if (needs.cooperative_vectors) printer.prelude += kGlslVectors;
  if (needs.texture_planes > 0) printer.prelude += kGlslTextures;
  for (int plane = 0; plane < needs.texture_planes; ++plane) {
    printer.prelude += fmt::format(
        "layout(set = $SET, binding = $TEXTURE_BINDING + {0}) uniform utexture2D $plane{0};\n"
        "FN $Quad $read_plane{0}($Material m, uint x, uint y) {{ return texelFetch($plane{0}, ivec2(x, y), "
        "0); }}\n",
        plane);
  }
  printer.entry_points = fmt::format(kGlslEntry, kJobFields, kDecodeBody, kSampleBody);
  return printer;
}

}  // namespace weft::codegen
