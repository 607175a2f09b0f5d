#include "encoder/cpu/search_kernels.h"

#include "encoder/math/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoder/cpu/search_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::encoder::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using container::kCorners;

using Tag = hn::CappedTag<float, kGroupPositions>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(d));
// Enough sums at once to hide a multiply-add's latency.
constexpr int kChains = 8;

HWY_INLINE Vector sum_chains(const Vector* s) {
  return hn::Add(hn::Add(hn::Add(s[0], s[1]), hn::Add(s[2], s[3])),
                 hn::Add(hn::Add(s[4], s[5]), hn::Add(s[6], s[7])));
}

HWY_INLINE float sum_positions(const float* s) {
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

// The sum of steps times values(corner), which is [group][feature][position].
template <int Features, class Values>
HWY_INLINE float along_steps(int groups, const float* steps, const Values& values) {
  HWY_ALIGN float positions[kGroupPositions];
  for (int lane = 0; lane < kGroupPositions; lane += kLanes) {
    Vector sums[kChains];
    WEFT_UNROLL for (Vector& sum : sums) sum = hn::Zero(d);
    const float* step = steps + lane;
    for (int corner = 0; corner < kCorners; ++corner) {
      const float* value = values(corner) + lane;
      for (int left = groups * Features / kChains; left > 0; --left) {
        WEFT_UNROLL for (Vector& sum : sums) {
          sum = hn::MulAdd(hn::LoadU(d, step), hn::LoadU(d, value), sum);
          step += kGroupPositions;
          value += kGroupPositions;
        }
      }
    }
    hn::Store(sum_chains(sums), d, positions + lane);
  }
  return sum_positions(positions);
}

template <int Features>
float slope(const RecordCells& cells, const float* steps) {
  return along_steps<Features>(cells.groups, steps, [&](int corner) { return cells.slopes[corner]; });
}

template <int Features, int First = 0>
HWY_INLINE void apply_curvatures(const float* curvatures, const float* steps, float* changes) {
  Vector sums[kChains];
  WEFT_UNROLL for (Vector& sum : sums) sum = hn::Zero(d);
  WEFT_UNROLL for (int feature = 0; feature < Features; ++feature) {
    const auto step = hn::LoadU(d, steps + feature * kGroupPositions);
    WEFT_UNROLL for (int i = 0; i < kChains; ++i) sums[i] = hn::MulAdd(
        step, hn::LoadU(d, curvatures + pair_index(feature, First + i) * kGroupPositions), sums[i]);
  }
  WEFT_UNROLL for (int i = 0; i < kChains; ++i)
      hn::StoreU(sums[i], d, changes + (First + i) * kGroupPositions);
  if constexpr (First + kChains < Features)
    apply_curvatures<Features, First + kChains>(curvatures, steps, changes);
}

template <int Features>
float curvature(const RecordCells& cells, const float* steps, float* changes) {
  constexpr int kGroup = Features * kGroupPositions;
  const int groups = cells.groups;
  for (int corner = 0, first = 0; corner < kCorners; ++corner) {
    const float* curvatures = cells.curvatures[corner];
    for (int group = 0; group < groups; ++group, first += kGroup) {
      for (int lane = 0; lane < kGroupPositions; lane += kLanes)
        apply_curvatures<Features>(curvatures + lane, steps + first + lane, changes + first + lane);
      curvatures += feature_pairs(Features) * kGroupPositions;
    }
  }
  return along_steps<Features>(groups, steps, [&](int corner) { return changes + corner * groups * kGroup; });
}

template <int Features>
void move(const RecordCells& cells, const float* changes, float levels) {
  constexpr int kGroup = Features * kGroupPositions;
  const auto factor = hn::Set(d, levels);
  const int groups = cells.groups;
  for (float* slopes : cells.slopes) {
    for (int group = 0; group < groups; ++group, slopes += kGroup, changes += kGroup) {
      WEFT_UNROLL for (int i = 0; i < kGroup; i += kLanes)
          hn::StoreU(hn::MulAdd(factor, hn::LoadU(d, changes + i), hn::LoadU(d, slopes + i)), d, slopes + i);
    }
  }
}

template <int Features>
constexpr SearchKernels kTable{slope<Features>, curvature<Features>, move<Features>};

}  // namespace

const SearchKernels* search_table(int features) {
  static constexpr std::array kTables{kTable<8>, kTable<16>, kTable<24>};
  return &kTables.at(features / kChains - 1);
}

}  // namespace weft::encoder::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::encoder {

HWY_EXPORT(search_table);

const SearchKernels& search_kernels(int features) { return *HWY_DYNAMIC_DISPATCH(search_table)(features); }

}  // namespace weft::encoder
#endif
