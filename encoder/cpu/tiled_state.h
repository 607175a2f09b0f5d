// The training state of a tiled grid, which is most of a run's memory. So it has only the fields that each
// tile holds, and 16 bits for each value.
#pragma once

#include "encoder/cpu/grid_state.h"

namespace weft::encoder {

class TiledState {
 public:
  // With the one array that a change of classes has twice.
  static constexpr int kBytesPerLatent = 6 * sizeof(uint16_t);
  static constexpr float kLevelSteps = 4096;  // In one level.

  // One record, with the fields that its tile holds.
  class Record {
   public:
    Record(TiledState& state, int x, int y);

    [[nodiscard]] int fields() const { return fields_; }
    [[nodiscard]] float level(int field) const { return static_cast<float>(levels_[field]) / kLevelSteps; }
    void set(int field, float level, float top) const;

   private:
    uint16_t* levels_;
    uint16_t* seen_;
    int fields_;
  };

  // Takes the grid's levels away, until write_back().
  explicit TiledState(LatentGrid& grid);

  // Follows a change of the grid's classes.
  void follow_classes();
  void write_back() const;

  // These four are as GridState's.
  void advance(const GridPlan& plan, uint32_t noise_key);
  void read(TrainingTile tile, RecordBlock& records) const;
  void add_gradients(TrainingTile tile, const RecordBlock& records);
  void prefetch(TrainingTile tile, int side, RecordUse use) const;

  [[nodiscard]] const LatentGrid& grid() const { return grid_; }

 private:
  using Values = std::vector<uint16_t>;  // [tile][record][field]

  struct Places {
    explicit Places(const LatentGrid& grid);

    [[nodiscard]] size_t of(size_t tile, int record) const {
      return starts[tile] + size_t{held[tile]} * record;
    }

    std::vector<uint8_t> held;
    std::vector<size_t> starts;
  };

  // A record's index, and how many fields it has.
  [[nodiscard]] std::pair<size_t, int> find(unsigned x, unsigned y) const {
    const size_t tile = size_t{y / kTileSide} * grid_.tiles_across() + x / kTileSide;
    return {places_.of(tile, static_cast<int>(y % kTileSide * kTileSide + x % kTileSide)),
            places_.held[tile]};
  }
  template <class Visit>
  void for_each_record(TrainingTile tile, int side, const Visit& visit) const;
  void advance_run(const GridPlan& plan, uint32_t noise_key, size_t first, Matrix& floats);

  LatentGrid& grid_;
  RunConstants constants_;
  Places places_;
  Values levels_, seen_;                   // In fixed point.
  Values momentum_, variance_, gradient_;  // The high halves of floats. They go once every latent is frozen.
};

}  // namespace weft::encoder
