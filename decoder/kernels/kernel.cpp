#include "decoder/kernels/kernel.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace weft::decoder {

using namespace container;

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

void prepare_row(const LayerLayout& layer, int position, int row, const uint8_t* set, Operands operands,
                 uint8_t* prepared) {
  const auto* weights = reinterpret_cast<const int8_t*>(set + layer.row_offset(position, row));
  uint8_t* to = prepared + 2 * layer.row_offset(position, row);
  // The sum may wrap here; the products that are added to it wrap it back.
  auto bias = load<uint32_t>(set + layer.bias_offset(position, row));
  for (int i = 0; i < layer.columns; ++i) {
    if (operands == Operands::signed_pairs) {
      store(to + 2 * i, int16_t{weights[i]});
    } else {
      store(to + i, weights[i]);
    }
    if (operands == Operands::unsigned_bytes) bias -= static_cast<uint32_t>(128 * weights[i]);
  }
  store(prepared + 2 * layer.bias_offset(position, row), bias);
}

void prepare_tiled_biases(const GridShape& grid, const LayerLayout& layer, int position, int row,
                          const uint8_t* set, uint8_t* prepared) {
  const auto* weights = reinterpret_cast<const int8_t*>(set + layer.row_offset(position, row));
  auto bias = load<int32_t>(set + layer.bias_offset(position, row));
  grid.for_each_field([&](int index, const Field& field) {
    for (int corner = 0; corner < kCorners; ++corner)
      bias -= field.slot.top() * weights[kCorners * index + corner];
    store(prepared + tiled_bias_offset(layer, position, row, field.plane + 1), bias);
  });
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

size_t prepared_size(const WeightLayout& layout) { return 2 * layout.size; }

void prepare_weights(const Shape& shape, const WeightLayout& layout, const uint8_t* set, Operands operands,
                     uint8_t* prepared) {
  for (const LayerLayout& layer : layout.layers) {
    // Fields are small enough to be signed and unsigned bytes alike.
    const Operands kind = layer.kind == LayerKind::synthesis ? Operands::signed_bytes : operands;
    for (int position = 0; position < layer.bias_sets; ++position) {
      for (int row = 0; row < layer.rows; ++row) {
        prepare_row(layer, position, row, set, kind, prepared);
        if (shape.tiled && layer.kind == LayerKind::synthesis)
          prepare_tiled_biases(shape.fine, layer, position, row, set, prepared);
      }
    }
  }
}

}  // namespace weft::decoder
