// Makes a schedule's index expressions, simplified, and each only once.
#pragma once

#include <map>
#include <tuple>

#include "codegen/graph/split/schedule.h"

namespace weft::codegen::split {

class Indices {
 public:
  // Without a schedule every expression is 0, which is all that planning needs.
  explicit Indices(Schedule* schedule = nullptr) : schedule_(schedule) {}

  // A row, turn or lane that counts up to `count`. Each call makes another.
  IndexId counter(Index::Kind kind, Extent count);
  IndexId number(Extent value);
  IndexId binary(Index::Kind kind, IndexId a, IndexId b);
  // a * factor + offset.
  IndexId affine(IndexId a, int64_t factor, int64_t offset);
  // To the range from 0 to size - 1.
  IndexId clamp(IndexId a, int64_t size);
  // table[a].
  IndexId look_up(const std::vector<int64_t>& table, IndexId a);

  // outer * inner_size + inner, where inner is below inner_size, and the reverse.
  IndexId join(IndexId outer, Extent outer_size, IndexId inner, Extent inner_size);
  std::pair<IndexId, IndexId> part(IndexId a, Extent inner_size);

  // The most for which no expression so far overflows.
  [[nodiscard]] int64_t largest_batch() const;

 private:
  IndexId intern(Index index);
  void note_range(Extent count);

  Schedule* schedule_;
  std::map<std::tuple<Index::Kind, int, int>, IndexId> known_;
  // From a joined expression and its inner size to its two parts.
  std::map<std::pair<IndexId, IndexId>, std::pair<IndexId, IndexId>> joined_;
  std::map<std::vector<int64_t>, int64_t> table_offsets_;
  std::map<int, int64_t> largest_factors_;  // By the power of the batch.
};

}  // namespace weft::codegen::split
