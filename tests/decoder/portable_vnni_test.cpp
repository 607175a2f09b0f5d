// The AVX-512 kernel's own source on SIMDe's portable intrinsics, for machines that lack them.
#if defined(__x86_64__)

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/and.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mullo.h>
#include <simde/x86/avx512/or.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/slli.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/xor.h>

// SIMDe 0.7.4 lacks this one.
static __m512i _mm512_srai_epi32(__m512i v, int bits) {
  int32_t lanes[16];
  _mm512_storeu_si512(lanes, v);
  for (int32_t& lane : lanes) lane >>= bits;
  return _mm512_loadu_si512(lanes);
}

#include "decoder/kernels/batch_kernel.h"
#include "decoder/kernels/isa_avx512_vnni.h"
#include "decoder/kernels/region.h"
#include "tests/support/open_material.h"
#include "tests/support/random_model.h"

namespace weft::decoder {
namespace {

TEST(SlowDecoder, TheVnniKernelGivesTheSpecificationsBitsOnPortableIntrinsics) {
  using Isa = Avx512Vnni<struct Portable>;
  for (uint32_t seed = 0; seed < 44; ++seed) {
    const test::RandomModel random(seed, seed < 30 ? 1 : 2);
    Runtime runtime;
    runtime.model = random.model;
    std::vector<uint8_t> prepared(
        runtime.lay_out({BatchKernel<Isa>::kCells, Isa::kOperands, BatchKernel<Isa>::run}));
    runtime.prepare(prepared.data());
    const std::vector<uint8_t> file = random.file();
    const test::OpenMaterial scalar = test::open_material(file, WEFT_TARGET_SCALAR);
    for (int mip = 0; mip < random.model.mip_count(); ++mip) {
      const weft_region region = test::whole_mip(scalar, mip);
      const std::vector<uint16_t> wanted = test::decode<uint16_t>(scalar, region);
      std::vector<uint16_t> got(wanted.size());
      decode_region(runtime, region, WEFT_FORMAT_U16, reinterpret_cast<uint8_t*>(got.data()),
                    2 * region.width * region.channel_count);
      ASSERT_EQ(got, wanted) << "seed " << seed << ", mip " << mip;
    }
  }
}

}  // namespace
}  // namespace weft::decoder

#endif
