// A grid's training state on the CPU, and its way to and from a tile's cells.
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

// What LatentRun wants to know of each field, for a run of whole records. So one pair serves every run.
struct RunConstants {
  explicit RunConstants(std::span<const float> field_tops);

  Floats tops, gains;
};

enum class RecordUse { read, add_gradients };

class GridState {
 public:
  static constexpr int kBytesPerLatent = 5 * sizeof(float);  // With the grid's own levels.

  explicit GridState(LatentGrid& grid);

  void advance(const GridPlan& plan, uint32_t noise_key);
  // Copies what the network sees of a tile's records.
  void read(TrainingTile tile, RecordBlock& records) const;
  void add_gradients(TrainingTile tile, const RecordBlock& records);
  void prefetch(TrainingTile tile, int side, RecordUse use) const;

 private:
  template <class Visit>
  void for_each_run(TrainingTile tile, int side, const Visit& visit) const;

  LatentGrid& grid_;
  RunConstants constants_;
  Floats momentum_, variance_, gradient_, seen_;
};

}  // namespace weft::encoder
