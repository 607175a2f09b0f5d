// Vectors that describe a material around each record of a grid, as the loss sees it. Their principal
// components are the latents' start.
#pragma once

#include <functional>

#include "encoder/math/matrix.h"

namespace weft::encoder {

inline constexpr int kCoarseSide = 2 * container::kCellSide;

class RecordFeatures {
 public:
  // `features` is [feature][x], and its rows are padded as a Matrix's.
  using RowVisitor = std::function<void(int y, Rows<const float> features)>;

  virtual ~RecordFeatures() = default;

  [[nodiscard]] virtual int count() const = 0;
  // One record of the first tier.
  virtual void of_record(int x, int y, float* features) const = 0;
  // The same values, for the rows of records from `top` up to `bottom`.
  virtual void for_each_row(size_t tier, int top, int bottom, const RowVisitor& visit) const = 0;
};

// The mean of the 8x8 texels around each coarse record.
class LocalMeans final : public RecordFeatures {
 public:
  explicit LocalMeans(const TrainingSet& set);

  [[nodiscard]] int count() const override { return outputs_; }
  void of_record(int x, int y, float* features) const override;
  void for_each_row(size_t tier, int top, int bottom, const RowVisitor& visit) const override;

  [[nodiscard]] Rows<const float> row(size_t tier, int y) const { return means_[tier].from(y * outputs_); }

 private:
  int outputs_;
  std::vector<Matrix> means_;  // For each tier, [y * outputs + output][x].
};

// The 4x4 texels around each fine record, less the interpolated `means` if there are any.
class TexelBlocks final : public RecordFeatures {
 public:
  TexelBlocks(const TrainingSet& set, const LocalMeans* means) : set_(set), means_(means) {}

  [[nodiscard]] int count() const override {
    return container::kCellSide * container::kCellSide * set_.outputs;
  }
  void of_record(int x, int y, float* features) const override;
  void for_each_row(size_t index, int top, int bottom, const RowVisitor& visit) const override;

 private:
  void read_row(const TrainingTier& tier, int y, Rows<uint16_t> codes) const;
  void interpolate_across(size_t index, int coarse_y, Matrix& values) const;

  const TrainingSet& set_;
  const LocalMeans* means_;
};

}  // namespace weft::encoder
