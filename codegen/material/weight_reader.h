// Expressions that read weights from wherever they live, for one thread.
#pragma once

#include <set>

#include "codegen/material/lowering.h"

namespace weft::codegen {

class WeightReader {
 public:
  explicit WeightReader(const TensorGraph& graph);

  // The value for `t.weights`. Needs `m` and `entry`.
  [[nodiscard]] std::string find_set() const;
  // The 16 bytes at `offset` in the graph's layout. If there are several `variants`, those for `position`.
  // In the buffer or a table, they may lie a further `plane_stride` times the variable `plane` on.
  [[nodiscard]] std::string quad(WeightStorage storage, int offset, int variants = 1, int plane_stride = 0);
  // Adds the arrays that those expressions name.
  void define(ir::Module& module, const Language& language) const;

 private:
  const TensorGraph& graph_;
  std::vector<uint8_t> baked_;
  size_t set_size_;
  size_t table_end_ = 0;
  std::set<std::pair<int, int>> arrays_;  // Offsets, and variants.
};

[[nodiscard]] std::vector<uint32_t> words_of(std::span<const uint8_t> bytes);

}  // namespace weft::codegen
