#include "encoder/cpu/tiled_state.h"

#include <tbb/parallel_for.h>

#include <bit>

#include "platform/pages.h"

namespace weft::encoder {
namespace {

// Noise takes what the network sees a little past -1 and 1.
constexpr float kSeenSteps = 16384;

// The low half of std::lrint, in a form that vectorises: a float this large has no fraction.
uint16_t to_fixed(float steps) { return static_cast<uint16_t>(std::bit_cast<uint32_t>(steps + 0x1.8p23F)); }

uint16_t to_high_half(float value) {
  return static_cast<uint16_t>((std::bit_cast<uint32_t>(value) + 0x8000) >> 16);
}

float from_high_half(uint16_t half) { return std::bit_cast<float>(uint32_t{half} << 16); }

}  // namespace

TiledState::Places::Places(const LatentGrid& grid) : starts{0} {
  for (size_t tile = 0; tile < grid.classes.of_tiles.size(); ++tile) {
    held.push_back(static_cast<uint8_t>(grid.held_fields(tile)));
    starts.push_back(of(tile, kTileCells));
  }
}

TiledState::Record::Record(TiledState& state, int x, int y) {
  const auto [index, count] = state.find(x, y);
  levels_ = state.levels_.data() + index;
  seen_ = state.seen_.data() + index;
  fields_ = count;
}

void TiledState::Record::set(int field, float level, float top) const {
  levels_[field] = to_fixed(level * kLevelSteps);
  seen_[field] = to_fixed((2 * level / top - 1) * kSeenSteps);
}

TiledState::TiledState(LatentGrid& grid)
    : grid_(grid), constants_(grid.tops), places_(grid), levels_(places_.starts.back()) {
  tbb::parallel_for(size_t{0}, places_.held.size(), [&](size_t tile) {
    for (int record = 0; record < kTileCells; ++record) {
      const float* from = &grid.levels[grid.in_tile(tile, record)];
      std::transform(from, from + places_.held[tile], levels_.data() + places_.of(tile, record),
                     [](float level) { return to_fixed(level * kLevelSteps); });
    }
  });
  grid.levels = std::vector<float>();
  os::return_freed_pages();
  for (Values* values : {&seen_, &momentum_, &variance_, &gradient_}) values->resize(levels_.size());
}

void TiledState::follow_classes() {
  const Places old = std::exchange(places_, Places(grid_));
  for (Values* values : {&levels_, &seen_, &momentum_, &variance_, &gradient_}) {
    Values moved(places_.starts.back());
    tbb::parallel_for(size_t{0}, places_.held.size(), [&](size_t tile) {
      const int kept = std::min(old.held[tile], places_.held[tile]);
      for (int record = 0; record < kTileCells; ++record) {
        uint16_t* to = moved.data() + places_.of(tile, record);
        std::copy_n(values->data() + old.of(tile, record), kept, to);
        // A field that a tile gains starts where the network saw it, in the middle.
        for (int f = kept; values == &levels_ && f < places_.held[tile]; ++f)
          to[f] = to_fixed(grid_.tops[f] / 2 * kLevelSteps);
      }
    });
    *values = std::move(moved);
    os::return_freed_pages();
  }
}

void TiledState::write_back() const {
  grid_.make_levels();
  tbb::parallel_for(size_t{0}, places_.held.size(), [&](size_t tile) {
    for (int record = 0; record < kTileCells; ++record) {
      if (!grid_.stores(tile, record)) continue;
      const uint16_t* from = levels_.data() + places_.of(tile, record);
      std::transform(from, from + places_.held[tile], &grid_.levels[grid_.in_tile(tile, record)],
                     [](uint16_t steps) { return static_cast<float>(steps) / kLevelSteps; });
    }
  });
}

void TiledState::advance_run(const GridPlan& plan, uint32_t noise_key, size_t first, Matrix& floats) {
  const LatentRun run{floats[0],
                      floats[1],
                      floats[2],
                      floats[3],
                      floats[4],
                      constants_.tops.data(),
                      constants_.gains.data(),
                      std::min(constants_.tops.size(), levels_.size() - first),
                      noise_key + static_cast<uint32_t>(first),
                      plan.noise,
                      plan.freeze_distance};
  const auto load = [&](const Values& from, float* to, const auto& convert) {
    std::transform(&from[first], &from[first] + run.count, to, convert);
  };
  const auto store = [&](const float* from, Values& to, const auto& convert) {
    std::transform(from, from + run.count, &to[first], convert);
  };
  const auto widen = [](uint16_t half) { return from_high_half(half); };
  const auto narrow = [](float value) { return to_high_half(value); };
  load(levels_, run.levels, [](uint16_t steps) { return static_cast<float>(steps) / kLevelSteps; });
  load(momentum_, run.momentum, widen);
  load(variance_, run.variance, widen);
  load(gradient_, run.gradient, widen);
  kernels().advance_latents(plan.adam, run);
  store(run.levels, levels_, [](float level) { return to_fixed(level * kLevelSteps); });
  store(run.seen, seen_, [](float seen) { return to_fixed(seen * kSeenSteps); });
  store(run.momentum, momentum_, narrow);
  store(run.variance, variance_, narrow);
  std::fill_n(&gradient_[first], run.count, 0);
}

void TiledState::advance(const GridPlan& plan, uint32_t noise_key) {
  const size_t run = constants_.tops.size();
  tbb::parallel_for(tbb::blocked_range<size_t>(0, (gradient_.size() + run - 1) / run, 16),
                    [&](const auto& runs) {
                      Matrix floats(5, static_cast<int>(run));
                      for (size_t i = runs.begin(); i < runs.end(); ++i)
                        advance_run(plan, noise_key, i * run, floats);
                    });
  if (plan.freeze_distance < 1) return;
  for (Values* values : {&momentum_, &variance_, &gradient_}) *values = Values();
  os::return_freed_pages();
}

// Calls visit(record in the tile, its index, its fields). The grid's last records are its first.
template <class Visit>
void TiledState::for_each_record(TrainingTile tile, int side, const Visit& visit) const {
  const auto tied = [](int index, int count) { return index + 1 < count ? index : 0; };
  for (int j = 0; j < side; ++j) {
    const int y = tied(tile.y * kTileSide + j, grid_.layout.height);
    for (int i = 0; i < side; ++i) {
      const auto [index, count] = find(tied(tile.x * kTileSide + i, grid_.layout.width), y);
      visit(j * side + i, index, count);
    }
  }
}

void TiledState::read(TrainingTile tile, RecordBlock& records) const {
  records.clear();
  for_each_record(tile, records.side(), [&](int record, size_t index, int count) {
    const uint16_t* seen = seen_.data() + index;
    std::transform(seen, seen + count, records[record], [](uint16_t steps) {
      return static_cast<float>(static_cast<int16_t>(steps)) / kSeenSteps;
    });
  });
}

void TiledState::add_gradients(TrainingTile tile, const RecordBlock& records) {
  for_each_record(tile, records.side(), [&](int record, size_t index, int count) {
    uint16_t* sums = gradient_.data() + index;
    std::transform(sums, sums + count, records[record], sums,
                   [](uint16_t sum, float gradient) { return to_high_half(from_high_half(sum) + gradient); });
  });
}

void TiledState::prefetch(TrainingTile tile, int side, RecordUse use) const {
  const Values& values = use == RecordUse::read ? seen_ : gradient_;
  for_each_record(tile, side, [&](int /*record*/, size_t index, int count) {
    encoder::prefetch(values.data() + index, count);
  });
}

}  // namespace weft::encoder
