#include "decoder/kernels/kernel.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace weft::decoder {

namespace {

bool processor_has([[maybe_unused]] weft_target target) {
#if defined(__x86_64__)
  if (target == WEFT_TARGET_AVX2) return __builtin_cpu_supports("avx2");
  return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw");
#elif defined(__ARM_FEATURE_DOTPROD)
  return true;
#elif defined(__aarch64__) && defined(__linux__)
  return target == WEFT_TARGET_NEON || (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return target == WEFT_TARGET_NEON;
#endif
}

}  // namespace

Kernel kernel_for(weft_target target) {
  switch (target) {
    case WEFT_TARGET_AVX2:
      return avx2_kernel();
    case WEFT_TARGET_AVX512_VNNI:
      return avx512_vnni_kernel();
    case WEFT_TARGET_NEON:
      return neon_kernel();
    case WEFT_TARGET_NEON_DOT:
      return neon_dot_kernel();
    default:
      return {};
  }
}

bool target_supported(weft_target target) {
  if (target == WEFT_TARGET_BEST || target == WEFT_TARGET_SCALAR) return true;
  return kernel_for(target).run != nullptr && processor_has(target);
}

weft_target best_target() {
  for (const weft_target target :
       {WEFT_TARGET_AVX512_VNNI, WEFT_TARGET_AVX2, WEFT_TARGET_NEON_DOT, WEFT_TARGET_NEON}) {
    if (target_supported(target)) return target;
  }
  return WEFT_TARGET_SCALAR;
}

}  // namespace weft::decoder
