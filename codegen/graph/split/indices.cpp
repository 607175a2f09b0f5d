#include "codegen/graph/split/indices.h"

#include <algorithm>

#include "codegen/graph/graph.h"

namespace weft::codegen::split {

IndexId Indices::intern(Index index) {
  if (schedule_ == nullptr) return 0;
  const auto [entry, is_new] =
      known_.try_emplace({index.kind, index.a, index.b}, static_cast<IndexId>(schedule_->indices.size()));
  if (is_new) schedule_->indices.push_back(index);
  return entry->second;
}

void Indices::note_range(Extent count) {
  largest_factors_[count.power] = std::max(largest_factors_[count.power], count.factor);
}

IndexId Indices::counter(Index::Kind kind, Extent count) {
  if (schedule_ == nullptr) return 0;
  note_range(count);
  schedule_->indices.push_back({kind});
  return static_cast<IndexId>(schedule_->indices.size()) - 1;
}

IndexId Indices::number(Extent value) {
  IndexId id = intern({Index::Kind::number, static_cast<int>(value.factor)});
  for (int i = 0; i < value.power; ++i) id = binary(Index::Kind::multiply, id, intern({Index::Kind::batch}));
  return id;
}

IndexId Indices::binary(Index::Kind kind, IndexId a, IndexId b) {
  if (schedule_ == nullptr) return 0;
  const auto is = [&](IndexId id, int value) {
    return schedule_->indices[id].kind == Index::Kind::number && schedule_->indices[id].a == value;
  };
  if ((kind == Index::Kind::add && is(a, 0)) || (kind == Index::Kind::multiply && (is(a, 1) || is(b, 0))))
    return b;
  if (kind == Index::Kind::add
          ? is(b, 0)
          : (kind == Index::Kind::multiply || kind == Index::Kind::divide) && (is(b, 1) || is(a, 0)))
    return a;
  return intern({kind, a, b});
}

IndexId Indices::affine(IndexId a, int64_t factor, int64_t offset) {
  const IndexId scaled = binary(Index::Kind::multiply, a, number(factor));
  return binary(Index::Kind::add, scaled, number(offset));
}

IndexId Indices::clamp(IndexId a, int64_t size) {
  const IndexId positive = binary(Index::Kind::max, a, number(0));
  return binary(Index::Kind::min, positive, number(size - 1));
}

IndexId Indices::look_up(const std::vector<int64_t>& table, IndexId a) {
  if (schedule_ == nullptr || table.size() == 1) return number(table[0]);
  const auto follows = [&](const auto& rule) {
    int64_t i = 0;
    return std::ranges::all_of(table, [&](int64_t entry) { return entry == rule(i++); });
  };
  const int64_t step = table[1] - table[0];
  if (follows([&](int64_t i) { return table[0] + i * step; })) return affine(a, step, table[0]);
  const int64_t repeats = std::ranges::count(table, 0);
  if (repeats > 0 && follows([&](int64_t i) { return i / repeats; }))
    return binary(Index::Kind::divide, a, number(repeats));

  if (std::ranges::max(table) > 1 << 24) throw GraphError("an index is too large for a float to hold");
  const auto [entry, is_new] = table_offsets_.try_emplace(table, std::ssize(schedule_->constants));
  if (is_new) schedule_->constants.insert(schedule_->constants.end(), table.begin(), table.end());
  return intern({Index::Kind::lookup, affine(a, 1, entry->second)});
}

IndexId Indices::join(IndexId outer, Extent outer_size, IndexId inner, Extent inner_size) {
  if (schedule_ == nullptr) return 0;
  note_range(outer_size * inner_size);
  const IndexId size = number(inner_size);
  const Index high = schedule_->indices[outer];
  const Index low = schedule_->indices[inner];
  if (high.kind == Index::Kind::divide && low.kind == Index::Kind::remainder && high.a == low.a &&
      high.b == size && low.b == size)
    return high.a;
  const IndexId both = binary(Index::Kind::add, binary(Index::Kind::multiply, outer, size), inner);
  joined_[{both, size}] = {outer, inner};
  return both;
}

std::pair<IndexId, IndexId> Indices::part(IndexId a, Extent inner_size) {
  const IndexId size = number(inner_size);
  if (const auto found = joined_.find({a, size}); found != joined_.end()) return found->second;
  return {binary(Index::Kind::divide, a, size), binary(Index::Kind::remainder, a, size)};
}

int64_t Indices::largest_batch() const {
  // The margin is for a last group of threads that is only partly used.
  constexpr int64_t kLargestIndex = INT32_MAX - (1 << 16);
  if (largest_factors_.empty() || largest_factors_.rbegin()->first == 0) return 1;
  int64_t most = 0;
  for (int64_t bit = 1 << 30; bit > 0; bit /= 2) {
    const auto fits = [&](const auto& entry) {
      return Extent(entry.second, entry.first).at(most + bit) <= kLargestIndex;
    };
    if (std::ranges::all_of(largest_factors_, fits)) most += bit;
  }
  return most;
}

}  // namespace weft::codegen::split
