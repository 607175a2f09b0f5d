// The latents' training state on the CPU, and their way to and from a tile's cells.
#pragma once

#include "encoder/train/latents.h"
#include "encoder/train/schedule.h"

namespace weft::encoder {

// A square of records, row by row, with no padding.
class RecordBlock {
 public:
  RecordBlock(int side, int fields)
      : side_(side), fields_(fields), values_(static_cast<size_t>(side) * side * fields) {}

  [[nodiscard]] int side() const { return side_; }
  [[nodiscard]] int fields() const { return fields_; }
  [[nodiscard]] const Floats& values() const { return values_; }
  [[nodiscard]] Rows<float> from() { return {values_.data(), fields_}; }
  float* operator[](int record) { return from()[record]; }
  const float* operator[](int record) const { return values_.data() + record * fields_; }

  void clear() { std::fill(values_.begin(), values_.end(), 0.0F); }

 private:
  int side_;
  int fields_;
  Floats values_;
};

class GridState {
 public:
  static constexpr int kFloatsPerLatent = 5;  // With the grid's own levels.

  enum class Use { read, add_gradients };

  explicit GridState(LatentGrid& grid);

  // Follows a change of a tiled grid's classes.
  void follow_classes();
  // Brings a tiled grid's levels up to date.
  void write_back() const;

  void advance(const GridPlan& plan, uint32_t noise_key);
  // How many fields, from the first, a tile's own records hold.
  [[nodiscard]] int fields_of(size_t tile_in_tier) const;
  // Copies what the network sees of a tile's records.
  void read(TrainingTile tile, RecordBlock& records) const;
  void add_gradients(TrainingTile tile, const RecordBlock& records);
  void prefetch(TrainingTile tile, int side, Use use) const;

 private:
  [[nodiscard]] bool tiled() const { return !held_.empty(); }
  template <class Visit>
  void for_each_run(TrainingTile tile, int side, const Visit& visit) const;

  LatentGrid& grid_;
  Floats momentum_, variance_, gradient_, seen_;
  // Of a tiled grid, whose state is [tile][record][field], with only the fields that each tile holds.
  Floats levels_;
  std::vector<uint8_t> held_;
  std::vector<size_t> starts_;
  // For a run of whole records, so that one pair serves every run.
  Floats tops_, gains_;
};

struct TierState {
  GridState fine;
  GridState coarse;
};

// The records that one tile's cells touch, or their gradients.
struct TileRecords {
  static constexpr int kFineSide = kTileSide + 1;
  static constexpr int kCoarseSide = kTileSide / 2 + 1;

  explicit TileRecords(const container::Shape& shape)
      : fine(kFineSide, shape.fine.fields()), coarse(kCoarseSide, shape.coarse.fields()) {}

  void read(const TierState& state, TrainingTile tile);
  void add_to_gradients(TierState& state, TrainingTile tile) const;

  RecordBlock fine;
  RecordBlock coarse;
};

}  // namespace weft::encoder
