#include "encoder/cpu/pass_kernels.h"

#include "encoder/math/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encoder/cpu/pass_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::encoder::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using container::kCorners;

using Tag = hn::CappedTag<float, kTileCells>;
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(d));

constexpr int kProductVectors = 3;
constexpr int kProductRows = WEFT_MANY_REGISTERS ? 9 : 4;
constexpr int kGradientColumns = 4;
constexpr int kGradientRows = WEFT_MANY_REGISTERS ? 6 : 3;

// Calls run(height, first row) on the fewest strips of at most `Most` rows, which differ by one at most:
// a thin last strip would run at the speed of its loads.
template <int Most, class Run>
HWY_INLINE void for_each_strip(int rows, const Run& run, int first = 0) {
  if constexpr (Most > 0) {
    const int left = rows - first;
    const int strips = (left + Most - 1) / Most;
    for (int tall = left - strips * (Most - 1); tall > 0; --tall, first += Most)
      run(std::integral_constant<int, Most>(), first);
    if (first < rows) for_each_strip<Most - 1>(rows, run, first);
  }
}

HWY_INLINE hn::Mask<Tag> is_open(Vector unit) {
  return hn::And(hn::Gt(unit, hn::Zero(d)), hn::Lt(unit, hn::Set(d, kSaturated)));
}

template <int Height>
HWY_INLINE void apply_to_cells(const LayerProduct& p, int row, int cell) {
  const int first = row * kPassCells + cell;
  float* out = p.out + first;
  Vector sums[Height * kProductVectors];
  const auto at = [](int i) { return i / kProductVectors * kPassCells + i % kProductVectors * kLanes; };
  constexpr int kSums = Height * kProductVectors;
  if (p.biases != nullptr) {
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) sums[i] = hn::Set(d, p.biases[row + i / kProductVectors]);
  } else if (p.adds) {
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) sums[i] = hn::LoadU(d, out + at(i));
  } else {
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) sums[i] = hn::Zero(d);
  }
  const ptrdiff_t row_stride = p.weights.row_stride;
  const ptrdiff_t column_stride = p.weights.column_stride;
  const float* weights = p.weights.data + row * row_stride;
  const float* in = p.in + cell;
  const float* end = in + p.depth * kPassCells;
  do {
    Vector factors[kProductVectors];
    WEFT_UNROLL for (int v = 0; v < kProductVectors; ++v) factors[v] = hn::LoadU(d, in + v * kLanes);
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) {
      const auto weight = hn::Set(d, weights[i / kProductVectors * row_stride]);
      sums[i] = hn::MulAdd(weight, factors[i % kProductVectors], sums[i]);
    }
    weights += column_stride;
    in += kPassCells;
  } while (in != end);
  const auto zero = hn::Zero(d);
  if (p.rectifies) {
    const auto ceiling = hn::Set(d, kUnitCeiling);
    WEFT_UNROLL for (int i = 0; i < kSums; ++i)
        hn::StoreU(hn::IfThenZeroElse(hn::Le(sums[i], zero), hn::Min(ceiling, sums[i])), d, out + at(i));
  } else if (p.gates != nullptr) {
    const float* gates = p.gates + first;
    WEFT_UNROLL for (int i = 0; i < kSums; ++i)
        hn::StoreU(hn::IfThenElseZero(is_open(hn::LoadU(d, gates + at(i))), sums[i]), d, out + at(i));
  } else {
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) hn::StoreU(sums[i], d, out + at(i));
  }
}

template <int Height>
HWY_NOINLINE void apply_strip(const LayerProduct& product, int row) {
  for (int cell = 0; cell < kPassCells; cell += kProductVectors * kLanes)
    apply_to_cells<Height>(product, row, cell);
}

void apply(const LayerProduct& product) {
  for_each_strip<kProductRows>(product.rows,
                               [&](auto height, int row) { apply_strip<height>(product, row); });
}

using CellSums = std::array<float, kTileCells>;

// Adds up four sets of a tile's sums at once.
HWY_INLINE void fold(const CellSums* sums, float* out) {
#if HWY_TARGET == HWY_SCALAR
  for (int i = 0; i < 4; ++i) {
    const auto part = [&](int c) {
      return (sums[i][c] + sums[i][c + 8]) + (sums[i][c + 4] + sums[i][c + 12]);
    };
    out[i] = (part(0) + part(2)) + (part(1) + part(3));
  }
#else
  constexpr hn::Full128<float> q;
  hn::Vec<decltype(q)> parts[4];
  WEFT_UNROLL for (int i = 0; i < 4; ++i) {
    const float* s = sums[i].data();
    parts[i] = hn::Add(hn::Add(hn::LoadU(q, s), hn::LoadU(q, s + 8)),
                       hn::Add(hn::LoadU(q, s + 4), hn::LoadU(q, s + 12)));
  }
  const auto low =
      hn::Add(hn::InterleaveLower(q, parts[0], parts[1]), hn::InterleaveUpper(q, parts[0], parts[1]));
  const auto high =
      hn::Add(hn::InterleaveLower(q, parts[2], parts[3]), hn::InterleaveUpper(q, parts[2], parts[3]));
  hn::StoreU(hn::Add(hn::ConcatLowerLower(q, high, low), hn::ConcatUpperUpper(q, high, low)), q, out);
#endif
}

template <int Height>
HWY_NOINLINE void sum_weights(const LayerGradient& g, int row, int column) {
  constexpr int kSums = Height * kGradientColumns;
  HWY_ALIGN CellSums cells[kSums];
  for (int lane = 0; lane < kTileCells; lane += kLanes) {
    Vector sums[kSums];
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) sums[i] = hn::Zero(d);
    const float* gradients = g.gradients.data + row * kPassCells + lane;
    const float* inputs = g.inputs.data + column * kPassCells + lane;
    for (int p = g.positions; p > 0; --p, gradients += g.gradients.stride, inputs += g.inputs.stride) {
      _Pragma("GCC unroll 1") for (int cell = 0; cell < kPassCells; cell += kTileCells) {
        Vector factors[Height];
        WEFT_UNROLL for (int r = 0; r < Height; ++r) factors[r] =
            hn::LoadU(d, gradients + r * kPassCells + cell);
        WEFT_UNROLL for (int c = 0; c < kGradientColumns; ++c) {
          const auto input = hn::LoadU(d, inputs + c * kPassCells + cell);
          WEFT_UNROLL for (int r = 0; r < Height; ++r) {
            Vector& sum = sums[r * kGradientColumns + c];
            sum = hn::MulAdd(factors[r], input, sum);
          }
        }
      }
    }
    WEFT_UNROLL for (int i = 0; i < kSums; ++i) hn::Store(sums[i], d, cells[i].data() + lane);
  }
  for (int r = 0; r < Height; ++r) fold(cells + r * kGradientColumns, g.weights[row + r] + column);
}

void sum_biases(const LayerGradient& g) {
  for (int row = 0; row < g.rows; row += 4) {
    HWY_ALIGN CellSums cells[4] = {};
    const int height = std::min(4, g.rows - row);
    for (int r = 0; r < height; ++r) {
      for (int lane = 0; lane < kTileCells; lane += kLanes) {
        auto sum = hn::Zero(d);
        for (int p = 0; p < g.positions; ++p) {
          const float* first = g.gradients[p] + (row + r) * kPassCells + lane;
          auto tiles = hn::LoadU(d, first);
          for (int t = 1; t < kPassTiles; ++t) tiles = hn::Add(tiles, hn::LoadU(d, first + t * kTileCells));
          sum = hn::Add(sum, tiles);
        }
        hn::Store(sum, d, cells[r].data() + lane);
      }
    }
    fold(cells, g.biases + row);
  }
}

void sum_gradient(const LayerGradient& gradient) {
  for_each_strip<kGradientRows>(gradient.rows, [&](auto height, int row) {
    for (int column = 0; column < gradient.columns; column += kGradientColumns)
      sum_weights<height>(gradient, row, column);
  });
  sum_biases(gradient);
}

void round_activations(float* values, int rows, const float* low, const float* unit,
                       const float* inverse_unit) {
  for (int r = 0; r < rows; ++r, values += kPassCells) {
    const auto lowest = hn::Set(d, low[r]);
    const auto step = hn::Set(d, unit[r]);
    const auto inverse = hn::Set(d, inverse_unit[r]);
    for (int i = 0; i < kPassCells; i += kLanes) {
      const auto steps = hn::Round(hn::Mul(hn::Sub(hn::LoadU(d, values + i), lowest), inverse));
      hn::StoreU(hn::MulAdd(hn::Clamp(steps, hn::Zero(d), hn::Set(d, 255)), step, lowest), d, values + i);
    }
  }
}

void interpolate(const float* corners, const float* shares, float* out, int rows) {
  const Vector share[] = {hn::Set(d, shares[0]), hn::Set(d, shares[1]), hn::Set(d, shares[2]),
                          hn::Set(d, shares[3])};
  for (int t = rows * kPassTiles; t > 0; --t, corners += kCorners * kTileCells, out += kTileCells) {
    for (int i = 0; i < kTileCells; i += kLanes) {
      auto sum = hn::Mul(share[0], hn::LoadU(d, corners + i));
      WEFT_UNROLL for (int k = 1; k < kCorners; ++k) sum =
          hn::MulAdd(share[k], hn::LoadU(d, corners + k * kTileCells + i), sum);
      hn::StoreU(sum, d, out + i);
    }
  }
}

void spread_gradients(const float* gradients, const float* shares, float* corners, int rows) {
  const Vector share[] = {hn::Set(d, shares[0]), hn::Set(d, shares[1]), hn::Set(d, shares[2]),
                          hn::Set(d, shares[3])};
  for (int t = rows * kPassTiles; t > 0; --t, corners += kCorners * kTileCells, gradients += kTileCells) {
    for (int i = 0; i < kTileCells; i += kLanes) {
      const auto gradient = hn::LoadU(d, gradients + i);
      WEFT_UNROLL for (int k = 0; k < kCorners; ++k) {
        float* corner = corners + k * kTileCells + i;
        hn::StoreU(hn::MulAdd(share[k], gradient, hn::LoadU(d, corner)), d, corner);
      }
    }
  }
}

template <class T>
HWY_INLINE Vector load_as_floats(const T* from) {
  return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Tag>(), hn::LoadU(hn::Rebind<T, Tag>(), from)));
}

// The decoder clamps, so overshooting a value at the end of its range is free.
HWY_INLINE Vector clamped_error(Vector miss, Vector code, Vector min_code, Vector max_code) {
  return hn::IfThenZeroElse(hn::Eq(code, hn::IfThenElse(hn::Lt(miss, hn::Zero(d)), min_code, max_code)),
                            miss);
}

void loss(const TileLoss& arguments) {
  const TileLoss tile = arguments;
  const auto scale = hn::Set(d, tile.scaling->scale);
  const auto overshoot = hn::Set(d, kPlateauOvershoot * tile.scaling->scale);
  for (int o = 0; o < tile.outputs; ++o) {
    const auto offset = hn::Set(d, tile.scaling->offset[o]);
    const auto min_code = hn::Set(d, tile.scaling->min_code[o]);
    const auto max_code = hn::Set(d, tile.scaling->max_code[o]);
    const auto weight = hn::Set(d, tile.weights[o] * tile.weight);
    for (int cell = 0; cell < kTileCells; cell += kLanes) {
      const int i = o * kTileCells + cell;
      float* value = tile.values + o * kPassCells + cell;
      const auto code = load_as_floats(tile.codes + i);
      const auto miss = hn::Sub(hn::LoadU(d, value), hn::MulAdd(code, scale, offset));
      const auto error = clamped_error(miss, code, min_code, max_code);
      auto weighted = error;
      auto gradient = error;
      auto curvature = hn::Set(d, 1);
      if (tile.importance != nullptr) {
        const auto importance = load_as_floats(tile.importance + i);
        const auto on_plateau = hn::Eq(importance, hn::Set(d, kOnPlateau));
        const auto share = hn::Mul(importance, hn::Set(d, 1.0F / kFullImportance));
        weighted = hn::IfThenElse(on_plateau, error, hn::Mul(error, share));
        curvature = hn::IfThenElse(on_plateau, hn::Set(d, 1 + tile.speck_weight), share);
        const auto margin = hn::IfThenElse(hn::Eq(code, min_code), overshoot,
                                           hn::IfThenElseZero(hn::Eq(code, max_code), hn::Neg(overshoot)));
        const auto speck = clamped_error(hn::Add(miss, margin), code, min_code, max_code);
        gradient =
            hn::IfThenElse(on_plateau, hn::MulAdd(speck, hn::Set(d, tile.speck_weight), error), weighted);
      }
      hn::StoreU(hn::MulAdd(weighted, error, hn::LoadU(d, tile.squared_errors + i)), d,
                 tile.squared_errors + i);
      hn::StoreU(hn::Mul(gradient, weight), d, value);
      if (tile.curvatures == nullptr) continue;
      // The further a value has overshot, the further it can move at no cost.
      const auto slack = hn::Div(hn::Sub(miss, error), hn::Set(d, kFreeOvershoot * tile.scaling->scale));
      hn::StoreU(hn::Div(hn::Mul(curvature, weight), hn::MulAdd(slack, slack, hn::Set(d, 1))), d,
                 tile.curvatures + o * kPassCells + cell);
    }
  }
}

void sum_products(const float* left, Rows<const float> right, int depth, int rows, Rows<float> out) {
  constexpr int kVectors = std::min(6, kPassCells / kLanes);
  for (int row = 0; row < rows; ++row) {
    for (int cell = 0; cell < kPassCells; cell += kVectors * kLanes) {
      Vector sums[kVectors];
      WEFT_UNROLL for (Vector& sum : sums) sum = hn::Zero(d);
      for (int k = 0; k < depth; ++k) {
        const float* a = left + k * kPassCells + cell;
        const float* b = right[k] + row * kPassCells + cell;
        WEFT_UNROLL for (int v = 0; v < kVectors; ++v) sums[v] =
            hn::MulAdd(hn::LoadU(d, a + v * kLanes), hn::LoadU(d, b + v * kLanes), sums[v]);
      }
      WEFT_UNROLL for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, out[row] + cell + v * kLanes);
    }
  }
}

void multiply_rows(const float* left, Rows<const float> right, int rows, float* out) {
  for (int row = 0; row < rows; ++row, left += kPassCells, out += kPassCells) {
    for (int i = 0; i < kPassCells; i += kLanes)
      hn::StoreU(hn::Mul(hn::LoadU(d, left + i), hn::LoadU(d, right[row] + i)), d, out + i);
  }
}

void open_units(const float* units, int rows, float* out) {
  for (int i = 0; i < rows * kPassCells; i += kLanes)
    hn::StoreU(hn::IfThenElseZero(is_open(hn::LoadU(d, units + i)), hn::Set(d, 1)), d, out + i);
}

}  // namespace

const PassKernels* pass_table() {
  static constexpr PassKernels kTable{apply, sum_gradient, round_activations, interpolate, spread_gradients,
                                      loss,  sum_products, multiply_rows,     open_units};
  return &kTable;
}

}  // namespace weft::encoder::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::encoder {

HWY_EXPORT(pass_table);

const PassKernels& pass_kernels() { return *HWY_DYNAMIC_DISPATCH(pass_table)(); }

}  // namespace weft::encoder
#endif
