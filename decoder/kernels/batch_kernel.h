// The vector kernel, written once over an instruction set `Isa` of 32-bit lanes.
//
// A file includes this after it has switched its target on, and after decoder/kernels/kernel.h. Isa gives:
//   Vec, kLanes, kVectors (vectors in a batch), kRows (rows summed at once), kOperands, kFieldRun
//   load, store, splat, add, mul, min, max, bit_and, bit_or, bit_xor, shift_left, shift_right (arithmetic)
//   dot(sum, activations, weights)      a lane's 4 bytes, or 2 halves, times the weights
//   dot_fields(run, fields, weights)    the same for bytes under 16, into a run of at most kFieldRun
//                                       words, or for bytes under 32 into half as long a run
//   end_run(sum, run)
//   blend(shares, fields)               a lane's 4 unsigned bytes, which sum to 256, times 4 signed bytes
#pragma once

#include "decoder/kernels/kernel.h"

#define WEFT_UNROLL _Pragma("GCC unroll 8")

namespace weft::decoder {

template <class Isa>
class BatchKernel {
 public:
  static constexpr int kCells = Isa::kLanes * Isa::kVectors;
  static_assert(kCells <= kMaxBatchCells);

  static void run(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink) {
    BatchKernel kernel(network, batch, sink);
    const int side = container::kCellSide >> batch.depth;
    for (int i = 0; i < side * side; ++i) {
      const int position = container::Position::first(batch.depth) + i;
      kernel.run_position(position);
      sink.take(sink.context, position, kernel.codes_[0]);
    }
  }

 private:
  using Vec = typename Isa::Vec;
  using Lanes = int32_t[kCells];
  using Layer = container::LayerLayout;
  static constexpr int kVectors = Isa::kVectors;
  static constexpr int kPerLane = Isa::kOperands == Operands::signed_pairs ? 2 : 4;
  static constexpr int kBits = 32 / kPerLane;
  static constexpr int kOffset = Isa::kOperands == Operands::unsigned_bytes ? 128 : 0;

  BatchKernel(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink)
      : network_(network), batch_(batch), sink_(sink), field_words_(network.shape->fine.fields()) {
    const container::Shape& shape = *network.shape;
    if (shape.uniform()) {
      gather<true>(shape.fine, network.fine, 0, fields_);
    } else if (shape.tiled) {
      gather_tiled(shape.fine[0]);
    } else {
      gather<false>(shape.fine, network.fine, 0, fields_);
    }
    gather<true>(shape.coarse, network.coarse, 1, fields_ + shape.fine.fields());
  }

  static Vec at(const Lanes& lanes, int vector) { return Isa::load(lanes + vector * Isa::kLanes); }
  static void put(Lanes& lanes, int vector, Vec value) { Isa::store(lanes + vector * Isa::kLanes, value); }

  // Fills `out` with four fields a lane: one field's corners if `ByField`, else the synthesis columns.
  template <bool ByField>
  void gather(const container::GridShape& grid, const container::GridLayout& layout, int shift, Lanes* out) {
    for (int p = 0; p < grid.count; ++p) {
      const container::PlaneShape plane = grid[p];
      alignas(64) Lanes words[16];
      for (int cell = 0; cell < kCells; ++cell) {
        const int x = batch_.x[cell] >> shift;
        const int y = batch_.y[cell] >> shift;
        const uint8_t* above = corner_record(network_.latents, grid, layout, p, x, y, 0);
        const uint8_t* below = corner_record(network_.latents, grid, layout, p, x, y, 2);
        gather_words<ByField>(above, below, plane.bytes, words, cell);
      }
      for (int s = 0; s < plane.slots; ++s) {
        for (int word = 0; word < plane.bytes; ++word) extract<ByField>(words[word], plane.slot(s), *out++);
      }
    }
  }

  // Takes as many planes as the batch's richest record has.
  void gather_tiled(container::PlaneShape plane) {
    std::array<std::array<TiledRecord, container::kCorners>, kCells> records;
    planes_ = 1;
    for (int cell = 0; cell < kCells; ++cell) {
      records[cell] = tiled_corners(network_, batch_.x[cell], batch_.y[cell]);
      for (const TiledRecord& record : records[cell])
        planes_ = record.planes > planes_ ? record.planes : planes_;
    }
    field_words_ = planes_ * plane.slots;
    if (plane.slot(0).bits > 3) field_run_ = Isa::kFieldRun / 2;
    for (int p = 0; p < planes_; ++p) {
      alignas(64) Lanes bytes = {};
      alignas(64) Lanes absent = {};  // 1 in the byte of each corner that lacks the plane.
      for (int cell = 0; cell < kCells; ++cell) {
        WEFT_UNROLL for (int corner = 0; corner < container::kCorners; ++corner) {
          const TiledRecord& record = records[cell][corner];
          const bool held = p < record.planes;
          (held ? bytes : absent)[cell] |= (held ? record.first[p * container::kSliceBytes] : 1)
                                           << 8 * corner;
        }
      }
      for (int s = 0; s < plane.slots; ++s) {
        Lanes& out = fields_[p * plane.slots + s];
        extract<false>(bytes, plane.slot(s), out);
        for (int v = 0; v < kVectors; ++v)
          put(out, v,
              Isa::add(Isa::shift_left(at(out, v), 1),
                       Isa::mul(at(absent, v), Isa::splat(plane.slot(s).top()))));
      }
    }
  }

  // Fields to interpolate are stretched to signed bytes here, once for all positions.
  template <bool Stretch>
  static void extract(const Lanes& words, container::Slot slot, Lanes& out) {
    const Vec mask = Isa::splat(static_cast<int32_t>(slot.top() * 0x01010101U));
    for (int v = 0; v < kVectors; ++v) {
      const Vec fields = Isa::bit_and(Isa::shift_right(at(words, v), slot.shift), mask);
      put(out, v,
          Stretch ? Isa::bit_xor(Isa::mul(fields, Isa::splat(slot.stretch())), Isa::splat(kByteSigns))
                  : fields);
    }
  }

  // `above` and `below` each point at two records of `bytes` bytes.
  template <bool ByField>
  static void gather_words(const uint8_t* above, const uint8_t* below, int bytes, Lanes* words, int cell) {
    if (ByField || bytes == 1) {
      for (int b = 0; b < bytes; ++b) {
        words[b][cell] = static_cast<int32_t>(above[b] | above[bytes + b] << 8 | below[b] << 16 |
                                              uint32_t{below[bytes + b]} << 24);
      }
    } else {
      for (int word = 0; word < bytes / 2; ++word) {
        words[word][cell] = container::load<int32_t>(above + 4 * word);
        words[bytes / 2 + word][cell] = container::load<int32_t>(below + 4 * word);
      }
    }
  }

  // The four corners' shares, a byte each, for a point given in sixteenths.
  static Vec corner_shares(Vec u, Vec v) {
    const Vec across = Isa::add(Isa::mul(u, Isa::splat(0xFF)), Isa::splat(16));
    return Isa::mul(across, Isa::add(Isa::mul(v, Isa::splat(0xFFFF)), Isa::splat(16)));
  }

  static Vec within_coarse_cell(const int32_t* cells, int centre) {
    return Isa::add(Isa::shift_left(Isa::bit_and(Isa::load(cells), Isa::splat(1)), 3), Isa::splat(centre));
  }

  // Puts activation `index` of a lane beside those before it in `packed`.
  static Vec pack(Vec packed, Vec activation, int index) {
    const Vec bits = kOffset != 0 ? Isa::add(activation, Isa::splat(kOffset))
                                  : Isa::bit_and(activation, Isa::splat((1 << kBits) - 1));
    return index == 0 ? bits : Isa::bit_or(packed, Isa::shift_left(bits, kBits * index));
  }

  void interpolate(container::Position position) {
    const container::Shape& shape = *network_.shape;
    const int interpolated = shape.features() - shape.synthesis;
    const int fine_features = shape.uniform() ? shape.fine.fields() : 0;
    const Lanes* fields = shape.uniform() ? fields_ : fields_ + shape.fine.fields();
    const Vec fine_shares =
        corner_shares(Isa::splat(2 * position.centre_x()), Isa::splat(2 * position.centre_y()));
    for (int v = 0; v < kVectors; ++v) {
      const Vec coarse_shares =
          corner_shares(within_coarse_cell(&batch_.x[v * Isa::kLanes], position.centre_x()),
                        within_coarse_cell(&batch_.y[v * Isa::kLanes], position.centre_y()));
      for (int first = 0; first < container::round_up(interpolated, 4); first += kPerLane) {
        Vec packed = Isa::splat(0);
        WEFT_UNROLL for (int i = 0; i < kPerLane; ++i) {
          Vec feature = Isa::splat(0);
          if (const int f = first + i; f < interpolated) {
            const Vec sum = Isa::blend(f < fine_features ? fine_shares : coarse_shares, at(fields[f], v));
            feature = Isa::shift_right(Isa::add(sum, Isa::splat(128)), 8);
          }
          packed = pack(packed, feature, i);
        }
        put(activations_[(shape.synthesis + first) / kPerLane], v, packed);
      }
    }
  }

  template <int Rows>
  void add_field_products(const uint8_t* weights, const Layer& layer, const Lanes* inputs,
                          Vec (&sums)[Rows][kVectors]) const {
    const int words = field_words_;
    for (int first = 0; first < words; first += field_run_) {
      Vec runs[Rows][kVectors];
      WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
        WEFT_UNROLL for (int v = 0; v < kVectors; ++v) runs[r][v] = Isa::splat(0);
      }
      const int end = first + field_run_ < words ? first + field_run_ : words;
      for (int word = first; word < end; ++word) {
        WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
          const Vec weight = Isa::splat(container::load<int32_t>(weights + 2 * r * layer.columns + 4 * word));
          WEFT_UNROLL for (int v = 0; v < kVectors; ++v) runs[r][v] =
              Isa::dot_fields(runs[r][v], at(inputs[word], v), weight);
        }
      }
      WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
        WEFT_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] = Isa::end_run(sums[r][v], runs[r][v]);
      }
    }
  }

  template <int Rows>
  static void add_products(const uint8_t* weights, const Layer& layer, const Lanes* inputs,
                           Vec (&sums)[Rows][kVectors]) {
    const int words = layer.columns / kPerLane;
    for (int word = 0; word < words; ++word) {
      WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
        const Vec weight = Isa::splat(container::load<int32_t>(weights + 2 * r * layer.columns + 4 * word));
        WEFT_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] =
            Isa::dot(sums[r][v], at(inputs[word], v), weight);
      }
    }
  }

  static Vec clamp(Vec value, int least, int most) {
    return Isa::min(Isa::max(value, Isa::splat(least)), Isa::splat(most));
  }

  [[nodiscard]] Vec finish_code(Vec value, int output) const {
    const Vec code = clamp(value, sink_.min_codes[output], sink_.max_codes[output]);
    if (!sink_.to_8_bits) return code;
    // container::code_to_8_bits, without a division.
    return Isa::shift_right(Isa::add(Isa::mul(code, Isa::splat(255)), Isa::splat(32895)), 16);
  }

  template <container::LayerKind Kind, int Rows>
  [[gnu::noinline]] void run_rows(const Layer& layer, int position, int first) {
    constexpr bool kOutput = Kind == container::LayerKind::output;
    const bool tiled = Kind == container::LayerKind::synthesis && planes_ > 0;
    const uint8_t* biases = network_.prepared + (tiled ? tiled_bias_offset(layer, position, first, planes_)
                                                       : 2 * layer.bias_offset(position, first));
    const int bias_stride = tiled ? 2 * layer.columns : 8;
    const uint8_t* weights = network_.prepared + 2 * layer.row_offset(position, first);
    Vec sums[Rows][kVectors];
    WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
      WEFT_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] =
          Isa::splat(container::load<int32_t>(biases + bias_stride * r));
    }
    if constexpr (Kind == container::LayerKind::synthesis) {
      add_field_products(weights, layer, fields_, sums);
    } else {
      add_products(weights, layer, activations_ + layer.first_input / kPerLane, sums);
    }
    const uint8_t* rescales = network_.weights + layer.rescale_offset(position, first);
    Vec packed[kVectors] = {};
    WEFT_UNROLL for (int r = 0; r < Rows; ++r) {
      const auto rescale = container::load<container::Rescale>(rescales + 4 * r);
      WEFT_UNROLL for (int v = 0; v < kVectors; ++v) {
        Vec value = Isa::mul(Isa::shift_right(sums[r][v], rescale.pre_shift), Isa::splat(rescale.multiplier));
        value = Isa::shift_right(Isa::add(value, Isa::splat(rescale.rounding())), rescale.post_shift);
        if constexpr (kOutput) {
          put(codes_[first + r], v, finish_code(value, first + r));
        } else {
          value = clamp(value, -128, 127);
          packed[v] = pack(packed[v], value, r % kPerLane);
          if (r % kPerLane == kPerLane - 1)
            put(activations_[(layer.first_output + first + r) / kPerLane], v, packed[v]);
        }
      }
    }
  }

  template <container::LayerKind Kind>
  void run_layer(const Layer& layer, int position) {
    int row = 0;
    for (; row + Isa::kRows <= layer.rows; row += Isa::kRows)
      run_rows<Kind, Isa::kRows>(layer, position, row);
    if constexpr (Kind == container::LayerKind::output) {
      for (; row + 2 <= layer.rows; row += 2) run_rows<Kind, 2>(layer, position, row);
      if (row < layer.rows) run_rows<Kind, 1>(layer, position, row);
    }
  }

  void run_position(int position) {
    using Kind = container::LayerKind;
    interpolate(container::Position::of(position));
    for (const Layer& layer : network_.layout->layers) {
      if (layer.kind == Kind::synthesis) run_layer<Kind::synthesis>(layer, position);
      if (layer.kind == Kind::hidden) run_layer<Kind::hidden>(layer, position);
      if (layer.kind == Kind::output) run_layer<Kind::output>(layer, position);
    }
  }

  // Left uninitialised: each is written before it is read, and clearing them would cost a batch's time.
  alignas(64) Lanes fields_[container::kMaxFineFields + container::kMaxFeatures];
  alignas(64) Lanes activations_[container::kMaxActivations / kPerLane];
  alignas(64) Lanes codes_[container::kMaxChannels];
  const TierNetwork& network_;
  const CellBatch& batch_;
  const CodeSink& sink_;
  int field_words_;  // That synthesis reads.
  int field_run_ = Isa::kFieldRun;
  int planes_ = 0;  // Of a tiled shape.
};

}  // namespace weft::decoder
