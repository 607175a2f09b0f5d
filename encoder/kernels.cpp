#include "encoder/kernels.h"

#include "encoder/random.h"

// Tiles of accumulators are arrays, which vectors of unknown size cannot form.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoder/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#define WEFT_UNROLL _Pragma("GCC unroll 12")

HWY_BEFORE_NAMESPACE();
namespace weft::encoder::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::ScalableTag<float>;
using Narrow = hn::CappedTag<float, kRowMultiple>;
constexpr Narrow d;
constexpr int kWideLanes = static_cast<int>(hn::MaxLanes(Wide()));
constexpr int kLanes = static_cast<int>(hn::MaxLanes(d));
constexpr bool kManyRegisters = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 != 0;
constexpr int kAccumulators = kManyRegisters ? 24 : 12;

// Keeps the moments of an unused parameter out of the subnormal range, where arithmetic is slow.
constexpr float kTinyGradient = 1e-15F;

template <class D, int Height, int Vectors>
HWY_INLINE void multiply_tile(const Product& p, int row, int column) {
  constexpr D tag;
  constexpr int kStep = static_cast<int>(hn::MaxLanes(tag));
  hn::Vec<D> sums[Height][Vectors];
  WEFT_UNROLL for (int r = 0; r < Height; ++r) {
    WEFT_UNROLL for (int v = 0; v < Vectors; ++v) {
      sums[r][v] =
          p.start.data == nullptr ? hn::Zero(tag) : hn::LoadU(tag, p.start[row + r] + column + v * kStep);
    }
  }
  const float* left = p.left.data + row * p.left.row_stride;
  const float* right = p.right.data + column;
  for (int k = p.depth; k > 0; --k, left += p.left.column_stride, right += p.right.stride) {
    hn::Vec<D> factors[Vectors];
    WEFT_UNROLL for (int v = 0; v < Vectors; ++v) factors[v] = hn::LoadU(tag, right + v * kStep);
    WEFT_UNROLL for (int r = 0; r < Height; ++r) {
      const auto factor = hn::Set(tag, left[r * p.left.row_stride]);
      WEFT_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(factor, factors[v], sums[r][v]);
    }
  }
  WEFT_UNROLL for (int r = 0; r < Height; ++r) {
    WEFT_UNROLL for (int v = 0; v < Vectors; ++v)
        hn::StoreU(sums[r][v], tag, p.out[row + r] + column + v * kStep);
  }
}

// Takes the product by value: stores could alias the caller's, which would then be reloaded.
template <class D, int Vectors, int Height = std::min(8, kAccumulators / Vectors)>
HWY_NOINLINE void multiply_strip(const Product p, int column, int row = 0) {
  for (; row + Height <= p.rows; row += Height) multiply_tile<D, Height, Vectors>(p, row, column);
  if constexpr (Height > 1) {
    if (row < p.rows) multiply_strip<D, Vectors, (Height > 4 ? 4 : Height - 1)>(p, column, row);
  }
}

void multiply(const Product& p) {
  int column = 0;
  for (int vectors = p.columns / kWideLanes; vectors > 0;) {
    const int most = kManyRegisters ? 4 : 3;
    // A last strip of one vector would run at the speed of its loads.
    const int taken = vectors == most + 1 ? most - 1 : std::min(vectors, most);
    if (taken == 1) multiply_strip<Wide, 1>(p, column);
    if (taken == 2) multiply_strip<Wide, 2>(p, column);
    if (taken == 3) multiply_strip<Wide, 3>(p, column);
    if constexpr (kManyRegisters) {
      if (taken == 4) multiply_strip<Wide, 4>(p, column);
    }
    vectors -= taken;
    column += taken * kWideLanes;
  }
  if constexpr (kWideLanes > kLanes) {
    if (column < p.columns) multiply_strip<Narrow, 1>(p, column);
  }
}

void copy(Rows<const float> from, int rows, int width, Rows<float> to) {
  for (int i = 0; i < width; i += kLanes) {
    for (int r = 0; r < rows; ++r) hn::StoreU(hn::LoadU(d, from[r] + i), d, to[r] + i);
  }
}

void rectify(Rows<float> values, int rows, int width) {
  for (int r = 0; r < rows; ++r) {
    for (int i = 0; i < width; i += kLanes) {
      const auto value = hn::LoadU(d, values[r] + i);
      hn::StoreU(hn::IfThenZeroElse(hn::Le(value, hn::Zero(d)), value), d, values[r] + i);
    }
  }
}

void gate_gradients(Rows<float> gradients, Rows<const float> activations, int rows, int width) {
  for (int r = 0; r < rows; ++r) {
    for (int i = 0; i < width; i += kLanes) {
      const auto active = hn::Gt(hn::LoadU(d, activations[r] + i), hn::Zero(d));
      hn::StoreU(hn::IfThenElseZero(active, hn::LoadU(d, gradients[r] + i)), d, gradients[r] + i);
    }
  }
}

void round_activations(Rows<float> values, int rows, int width, const float* low, const float* unit,
                       const float* inverse_unit) {
  for (int i = 0; i < width; i += kLanes) {
    const auto lowest = hn::LoadU(d, low + i);
    const auto step = hn::LoadU(d, unit + i);
    const auto inverse = hn::LoadU(d, inverse_unit + i);
    for (int r = 0; r < rows; ++r) {
      const auto steps = hn::Round(hn::Mul(hn::Sub(hn::LoadU(d, values[r] + i), lowest), inverse));
      hn::StoreU(hn::MulAdd(hn::Clamp(steps, hn::Zero(d), hn::Set(d, 255)), step, lowest), d, values[r] + i);
    }
  }
}

void interpolate(const float* corners, const float* shares, Rows<float> out, int rows, int width) {
  const hn::Vec<Narrow> share[] = {hn::Set(d, shares[0]), hn::Set(d, shares[1]), hn::Set(d, shares[2]),
                                   hn::Set(d, shares[3])};
  for (int r = 0; r < rows; ++r, corners += container::kCorners * width) {
    for (int i = 0; i < width; i += kLanes) {
      auto sum = hn::Mul(share[0], hn::LoadU(d, corners + i));
      WEFT_UNROLL for (int k = 1; k < container::kCorners; ++k) sum =
          hn::MulAdd(share[k], hn::LoadU(d, corners + k * width + i), sum);
      hn::StoreU(sum, d, out[r] + i);
    }
  }
}

void spread_gradients(Rows<const float> gradients, const float* shares, float* corners, int rows, int width) {
  const hn::Vec<Narrow> share[] = {hn::Set(d, shares[0]), hn::Set(d, shares[1]), hn::Set(d, shares[2]),
                                   hn::Set(d, shares[3])};
  for (int r = 0; r < rows; ++r, corners += container::kCorners * width) {
    for (int i = 0; i < width; i += kLanes) {
      const auto gradient = hn::LoadU(d, gradients[r] + i);
      WEFT_UNROLL for (int k = 0; k < container::kCorners; ++k) {
        float* corner = corners + k * width + i;
        hn::StoreU(hn::MulAdd(share[k], gradient, hn::LoadU(d, corner)), d, corner);
      }
    }
  }
}

template <class T>
HWY_INLINE hn::Vec<Narrow> load_as_floats(const T* from) {
  return hn::ConvertTo(d,
                       hn::PromoteTo(hn::RebindToSigned<Narrow>(), hn::LoadU(hn::Rebind<T, Narrow>(), from)));
}

void loss(const TileLoss& arguments) {
  const TileLoss tile = arguments;
  const auto scale = hn::Set(d, tile.scaling->scale);
  for (int i = 0; i < padded(tile.outputs); i += kLanes) {
    const auto offset = hn::LoadU(d, &tile.scaling->offset[i]);
    const auto min_code = hn::LoadU(d, &tile.scaling->min_code[i]);
    const auto max_code = hn::LoadU(d, &tile.scaling->max_code[i]);
    const auto weight = hn::LoadU(d, tile.weights + i);
    auto squares = hn::LoadU(d, tile.squared_errors + i);
    for (int cell = 0; cell < kTileCells; ++cell) {
      const auto code = load_as_floats(tile.codes + cell * tile.outputs + i);
      auto error = hn::Sub(hn::LoadU(d, tile.values[cell] + i), hn::MulAdd(code, scale, offset));
      // The decoder clamps, so overshooting a value at the end of its range is free.
      const auto below = hn::Lt(error, hn::Zero(d));
      error = hn::IfThenZeroElse(hn::Eq(code, hn::IfThenElse(below, min_code, max_code)), error);
      auto weighted = error;
      if (tile.importance != nullptr) {
        const auto importance = load_as_floats(tile.importance + cell * tile.outputs + i);
        weighted = hn::Mul(error, hn::Mul(importance, hn::Set(d, 1.0F / kFullImportance)));
      }
      squares = hn::MulAdd(weighted, error, squares);
      hn::StoreU(hn::Mul(weighted, weight), d, tile.values[cell] + i);
    }
    hn::StoreU(squares, d, tile.squared_errors + i);
  }
}

HWY_INLINE hn::Vec<Narrow> adam_step(const AdamStep& step, hn::Vec<Narrow> raw, hn::Vec<Narrow>& momentum,
                                     hn::Vec<Narrow>& variance) {
  const auto gradient = hn::Add(raw, hn::Set(d, kTinyGradient));
  const auto square = hn::Mul(gradient, gradient);
  momentum = hn::MulAdd(hn::Set(d, step.momentum_decay), hn::Sub(momentum, gradient), gradient);
  variance = hn::MulAdd(hn::Set(d, step.variance_decay), hn::Sub(variance, square), square);
  return hn::Div(hn::Mul(hn::Set(d, step.rate), momentum),
                 hn::Sqrt(hn::Add(variance, hn::Set(d, kTinyVariance))));
}

void adam(const AdamStep& arguments, float* gradient, float* momentum, float* variance, size_t count) {
  const AdamStep step = arguments;
  for (size_t i = 0; i < count; i += kLanes) {
    auto first = hn::LoadU(d, momentum + i);
    auto second = hn::LoadU(d, variance + i);
    hn::StoreU(adam_step(step, hn::LoadU(d, gradient + i), first, second), d, gradient + i);
    hn::StoreU(first, d, momentum + i);
    hn::StoreU(second, d, variance + i);
  }
}

// centred_random(key, index), for consecutive indices.
HWY_INLINE hn::Vec<Narrow> random_lanes(uint32_t key, size_t index) {
  constexpr hn::RebindToUnsigned<Narrow> du;
  auto x = hn::Add(hn::Iota(du, 0), hn::Set(du, key + static_cast<uint32_t>(index)));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(du, kMixFirst));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(du, kMixSecond));
  x = hn::ShiftRight<8>(hn::Xor(x, hn::ShiftRight<16>(x)));
  return hn::MulAdd(hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<Narrow>(), x)), hn::Set(d, 0x1p-24F),
                    hn::Set(d, -0.5F));
}

void advance_latents(const AdamStep& adam_arguments, const LatentRun& run_arguments) {
  const AdamStep step = adam_arguments;
  const LatentRun run = run_arguments;
  for (size_t i = 0; i < run.count; i += kLanes) {
    auto momentum = hn::LoadU(d, run.momentum + i);
    auto variance = hn::LoadU(d, run.variance + i);
    const auto was_frozen = hn::Lt(variance, hn::Zero(d));
    variance = hn::Abs(variance);
    const auto change = hn::Mul(adam_step(step, hn::LoadU(d, run.gradient + i), momentum, variance),
                                hn::LoadU(d, run.gain + i));
    const auto top = hn::LoadU(d, run.top + i);
    auto level = hn::Clamp(hn::Sub(hn::LoadU(d, run.levels + i), hn::IfThenZeroElse(was_frozen, change)),
                           hn::Zero(d), top);
    const auto nearest = hn::Round(level);
    const auto frozen =
        hn::Or(was_frozen, hn::Lt(hn::Abs(hn::Sub(level, nearest)), hn::Set(d, run.freeze_distance)));
    level = hn::IfThenElse(frozen, nearest, level);
    const auto noise = hn::IfThenZeroElse(frozen, random_lanes(run.noise_key, i));
    const auto noisy = hn::MulAdd(noise, hn::Set(d, run.noise), level);
    hn::StoreU(level, d, run.levels + i);
    hn::StoreU(momentum, d, run.momentum + i);
    hn::StoreU(hn::IfThenElse(frozen, hn::Set(d, -1), variance), d, run.variance + i);
    hn::StoreU(hn::Zero(d), d, run.gradient + i);
    hn::StoreU(hn::Sub(hn::Div(hn::Add(noisy, noisy), top), hn::Set(d, 1)), d, run.seen + i);
  }
}

double spin(int rounds, float* sink) {
  constexpr Wide wide;
  constexpr int kChains = 12;
  hn::Vec<Wide> chains[kChains];
  WEFT_UNROLL for (int i = 0; i < kChains; ++i) chains[i] = hn::Set(wide, *sink + static_cast<float>(i));
  const auto factor = hn::Set(wide, *sink);
  for (int round = 0; round < rounds; ++round) {
    WEFT_UNROLL for (auto& chain : chains) chain = hn::MulAdd(chain, factor, factor);
  }
  auto total = hn::Zero(wide);
  WEFT_UNROLL for (const auto& chain : chains) total = hn::Add(total, chain);
  *sink = hn::GetLane(total);
  return static_cast<double>(rounds) * kChains * kWideLanes;
}

}  // namespace

const Kernels* table() {
  static constexpr Kernels kTable{multiply,
                                  copy,
                                  rectify,
                                  gate_gradients,
                                  round_activations,
                                  interpolate,
                                  spread_gradients,
                                  loss,
                                  adam,
                                  advance_latents,
                                  spin};
  return &kTable;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace weft::encoder::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::encoder {

HWY_EXPORT(table);
HWY_EXPORT(target_name);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(table)(); }
const char* kernel_target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace weft::encoder
#endif
