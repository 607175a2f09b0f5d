// CUDA and HIP, which differ only in their runtime's names: gpu/warp.h hides the rest.
#include <embedded/kHostText.h>
#include <embedded/kKernelsText.h>
#include <embedded/kLoaderHeader.h>

#include "codegen/ir/code.h"
#include "codegen/old/printer.h"
#include "gpu/source.h"

namespace weft::codegen {
namespace {

constexpr std::string_view kCudaPrelude = R"cuda(
// The buffer from weft_write_gpu_buffer, in device memory.
struct $Material {
  const unsigned char* bytes;
};

struct $Quad {
  uint x, y, z, w;
};

FN $Quad $load_quad(const void* at) {
  int words[4];
  weft_gpu::load_words(words, at);
  return {uint(words[0]), uint(words[1]), uint(words[2]), uint(words[3])};
}

// Added in 64 bits, a constant offset folds into the load.
FN uint $load1($Material m, uint base, uint offset) { return uint(weft_gpu::load_word(m.bytes + base + offset)); }
FN $Quad $load4($Material m, uint base, uint offset) { return $load_quad(m.bytes + base + offset); }
FN $Quad $load2($Material m, uint base, uint offset) {
  int words[2];
  weft_gpu::load_words(words, m.bytes + base + offset);
  return {uint(words[0]), uint(words[1]), 0u, 0u};
}

#define $HAS_BYTES
FN uint $load_byte($Material m, uint base, uint offset) { return (m.bytes + base)[offset]; }

#ifdef __CUDA_ARCH__
FN int $count_bits(uint bits) { return __popc(bits); }
#elif defined(__GNUC__) || defined(__clang__)
FN int $count_bits(uint bits) { return __builtin_popcount(bits); }
#else
FN int $count_bits(uint) { return 0; }  // The host's pass only parses device code.
#endif

#define $HAS_DOT
FN int $dot(uint a, uint b, int sum) { return weft_gpu::dot4(int(a), int(b), sum); }

// Left alone, AMD's compiler starts so many loads early that it runs out of registers.
#ifdef __HIP_DEVICE_COMPILE__
#define $FINISH(word) asm volatile("" : "+v"(word) : : "memory");
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 720
#define $HAS_PACK
FN uint $pack(int x, int y, int z, int w) {
  uint high, all;
  asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(high) : "r"(w), "r"(z));
  asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %3;" : "=r"(all) : "r"(y), "r"(x), "r"(high));
  return all;
}
#endif
)cuda";

}  // namespace

Printer cuda_printer(Target target, const PrinterNeeds& needs) {
  const bool cuda = target == Target::cuda;
  Printer printer;
  printer.header_extension = cuda ? ".cuh" : ".hip.h";
  printer.source_extension = cuda ? ".cu" : ".hip";
  printer.words = {{"FN", "WEFT_DEVICE"},
                   {"TABLE", "WEFT_CONSTANT"},
                   {"OUT", ""},
                   {"CODE", "weft_gpu::Same<unsigned short>"},
                   {"uint", "unsigned"},
                   {"MAYBE_UNUSED", "[[maybe_unused]]"},
                   {"UNROLL", "WEFT_UNROLL"},
                   {"NO_UNROLL", "WEFT_NO_UNROLL"},
                   {"AS_FLOAT", "weft_gpu::bits_float"},
                   {"COUNT_BITS", "$count_bits"},
                   {"FLOOR", "weft_gpu::round_down"},
                   {"SQRT", "weft_gpu::square_root"},
                   {"EXP2", "weft_gpu::fast_exp2"},
                   {"LOG2", "weft_gpu::fast_log2"}};
  for (const std::string name : {"Error_t", "Stream_t", "Success", "GetErrorString", "GetLastError", "Malloc",
                                 "Free", "Memcpy", "MemcpyHostToDevice"}) {
    printer.words["API_" + name] = (cuda ? "cuda" : "hip") + name;
  }
  printer.shared = gpu::warp_header_text();
  printer.prelude = kCudaPrelude;
  printer.entry_points = embedded::kKernelsText;
  printer.host_include = cuda ? "cuda_runtime.h" : "hip/hip_runtime.h";
  printer.shared_host = fmt::format("#include <cstdio>\n#include <vector>\n\n{}\n", embedded::kLoaderHeader);
  printer.host = fmt::format("#define $KERNEL_CONTENTS {}\n\n{}", word_literal(needs.kernel_contents),
                             embedded::kHostText);
  return printer;
}

}  // namespace weft::codegen
