// Vector kernels run the network on many cells at once, a cell in each lane.
#pragma once

#include "decoder/kernels/network.h"
#include "weft/decoder.h"

namespace weft::decoder {

inline constexpr int kMaxBatchCells = 32;
inline constexpr auto kByteSigns = static_cast<int32_t>(0x80808080U);

// Takes the network's outputs at one position of every cell, as codes[output * cells + cell].
struct CodeSink {
  void (*take)(void* context, int position, const int32_t* codes) = nullptr;
  void* context = nullptr;
  // The kernel clamps and narrows them first, as it has the vectors for it.
  std::array<uint16_t, container::kMaxChannels> min_codes{};
  std::array<uint16_t, container::kMaxChannels> max_codes{};
  bool to_8_bits = false;
};

// Every lane holds a real cell, so a short batch repeats one.
struct CellBatch {
  int depth = 0;
  std::array<int32_t, kMaxBatchCells> x{};
  std::array<int32_t, kMaxBatchCells> y{};
};

// How a kernel multiplies, which decides how its weights are prepared.
enum class Operands : uint8_t {
  signed_bytes,
  unsigned_bytes,  // Activations carry +128, which the biases take back.
  signed_pairs,    // Activations and their weights are 16 bits wide.
};

struct Kernel {
  int cells = 0;
  Operands operands = Operands::signed_bytes;
  void (*run)(const TierNetwork&, const CellBatch&, const CodeSink&) = nullptr;
};

// Each is empty in a build for another processor family.
[[nodiscard]] Kernel avx2_kernel();
[[nodiscard]] Kernel avx512_vnni_kernel();
[[nodiscard]] Kernel neon_kernel();
[[nodiscard]] Kernel neon_dot_kernel();

[[nodiscard]] bool target_supported(weft_target target);
[[nodiscard]] weft_target best_target();
// Empty for the scalar target.
[[nodiscard]] Kernel kernel_for(weft_target target);

// A prepared weight set has the row-major layout with every offset doubled, which leaves room for
// 16-bit weights. A tiled shape's synthesis uses that room for more biases: see tiled_bias_offset().
[[nodiscard]] size_t prepared_size(const container::WeightLayout& layout);
void prepare_weights(const container::Shape& shape, const container::WeightLayout& layout, const uint8_t* set,
                     Operands operands, uint8_t* prepared);

// Kernels add its top to each centred field, which makes it unsigned. This bias takes that back, for a row
// that reads only so many planes, of at least one.
[[nodiscard]] inline size_t tiled_bias_offset(const container::LayerLayout& layer, int position, int row,
                                              int planes) {
  return 2 * layer.row_offset(position, row) + layer.columns + sizeof(int32_t) * (planes - 1);
}

}  // namespace weft::decoder
