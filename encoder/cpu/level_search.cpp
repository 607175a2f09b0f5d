#include "encoder/cpu/level_search.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <bitset>
#include <cmath>
#include <numeric>
#include <set>

#include "encoder/cpu/loss_model.h"
#include "encoder/cpu/search_windows.h"
#include "encoder/math/random.h"

namespace weft::encoder {
namespace {

using container::kCorners;

// A latent whose slope is this far from the bar, as a share of its curvature, sits out a sweep. Twice as far,
// two.
constexpr float kRestingGap = 0.2F;

// What one level of each field does to the features of the cells around its record.
struct LevelSteps {
  LevelSteps(const FloatLayer& synthesis, std::span<const float> tops, int group_count)
      : groups(group_count),
        steps(static_cast<int>(tops.size()), kCorners * groups * synthesis.rows * kGroupPositions),
        products(feature_pairs(synthesis.rows), kCorners * steps.rows()) {
    const int features = synthesis.rows;
    const int positions = std::min(groups * kGroupPositions, container::kPositions);
    for (int column = 0; column < products.columns(); ++column) {
      const int field = column / kCorners;
      for (int position = 0; position < positions; ++position) {
        const int group = column % kCorners * groups + position / kGroupPositions;
        float* step = steps[field] + group * features * kGroupPositions + position % kGroupPositions;
        for (int a = 0; a < features; ++a) {
          step[a * kGroupPositions] = synthesis.weights[position * features + a][column] * 2 / tops[field];
          for (int b = 0; b <= a && position < container::Position::first(1); ++b) {
            products[pair_index(a, b)][column] +=
                step[a * kGroupPositions] * step[b * kGroupPositions] * (a == b ? 1.0F : 2.0F) / kTileCells;
          }
        }
      }
    }
  }

  int groups;
  Matrix steps;  // [field], as SearchKernels takes them.
  // [pair of features][field * corners + corner]. Times a cell's summed curvatures, it guesses a latent's.
  Matrix products;
};

// One thread's working memory.
class WindowSearch {
 public:
  WindowSearch(const PassContext& context, const LevelSteps& steps, std::span<const int> tile_fields)
      : steps_(steps),
        kernels_(search_kernels(context.network.shape.synthesis)),
        model_(context, tile_fields, steps.groups, kWindowSide * kWindowSide),
        guesses_(kWindowSide * kWindowSide * kTileCells, steps.products.columns()),
        trials_(static_cast<size_t>(guesses_.rows()) * steps.steps.rows()),
        changes_(1, steps.steps.columns()) {}

  void run(const TrainingTier& tier, const WindowSide& across, const WindowSide& down, SearchRound round,
           uint32_t key, TiledState& grid) {
    std::vector<uint32_t> tiles;
    for (const int y : down.tiles) {
      for (const int x : across.tiles) tiles.push_back(tier.first_tile + y * tier.tiles_across + x);
    }
    model_.fit(tiles);
    kernels().multiply({static_cast<int>(tiles.size()) * kTileCells, guesses_.stride(),
                        steps_.products.rows(), model_.summed_curvatures().from(), steps_.products.from(),
                        guesses_.from()});
    list_records(across, down, grid);
    const size_t row = across.cells.count - 1;
    for (int sweep = 0; sweep < round.sweeps; ++sweep) {
      const float heat =
          round.heat * static_cast<float>(round.sweeps - 1 - sweep) / static_cast<float>(round.sweeps);
      for (size_t first = 0; first < records_.size(); first += row) {
        key = mix(key + 1);
        sweep_row(std::span(records_).subspan(first, row), grid.grid().tops, heat, key);
      }
    }
    undo_damage(static_cast<int>(tiles.size()), grid.grid().tops);
  }

 private:
  struct Trial {
    float first_level = 0;
    float curvature = 0;  // It is a guess until a move is weighed.
    float rest = 0;       // In sweeps.
  };

  struct Record {
    TiledState::Record latents;
    RecordCells cells;
    Trial* trials;  // For each field.
    std::array<int, kCorners> cell_indices{};
  };

  void list_records(const WindowSide& across, const WindowSide& down, TiledState& grid) {
    records_.clear();
    for (int j = 1; j < down.cells.count; ++j) {
      for (int i = 1; i < across.cells.count; ++i) {
        Record record{{grid, across.cells[i].in_tier, down.cells[j].in_tier},
                      {{}, {}, steps_.groups},
                      &trials_[records_.size() * steps_.steps.rows()]};
        for (int f = 0; f < record.latents.fields(); ++f) record.trials[f] = {record.latents.level(f)};
        for (int corner = 0; corner < kCorners; ++corner) {
          const int x = across.cells[i - corner % 2].in_window;
          const int y = down.cells[j - corner / 2].in_window;
          const int tile = y / kTileSide * across.tiles.count + x / kTileSide;
          const int cell = tile * kTileCells + y % kTileSide * kTileSide + x % kTileSide;
          record.cell_indices[corner] = cell;
          record.cells.slopes[corner] = model_.slopes(cell);
          record.cells.curvatures[corner] = model_.curvatures(cell);
          for (int f = 0; f < record.latents.fields(); ++f)
            record.trials[f].curvature += guesses_[cell][kCorners * f + corner];
        }
        records_.push_back(record);
      }
    }
  }

  // The model cannot see a kink or a clamp ahead, and at a mask's edge one level can cross it by far. So the
  // records around such a cell go back, which in turn changes their other cells.
  void undo_damage(int tiles, std::span<const float> tops) {
    std::vector<int> changed(tiles);
    std::iota(changed.begin(), changed.end(), 0);
    while (!changed.empty()) {
      std::bitset<kWindowSide * kWindowSide * kTileCells> damaged;
      for (const int cell : model_.damaged_cells(changed)) damaged.set(cell);
      std::set<int> touched;
      for (const Record& record : records_) {
        if (std::ranges::none_of(record.cell_indices, [&](int cell) { return damaged[cell]; })) continue;
        for (int f = 0; f < record.latents.fields(); ++f) {
          if (record.latents.level(f) == record.trials[f].first_level) continue;
          record.latents.set(f, record.trials[f].first_level, tops[f]);
          for (const int cell : record.cell_indices) touched.insert(cell / kTileCells);
        }
      }
      changed.assign(touched.begin(), touched.end());
    }
  }

  // A field at a time, so that its steps and the row's slopes stay in the first-level cache.
  void sweep_row(std::span<const Record> row, std::span<const float> tops, float heat, uint32_t key) {
    int fields = 0;
    for (const Record& record : row) fields = std::max(fields, record.latents.fields());
    for (int f = 0; f < fields; ++f) {
      for (const Record& record : row) {
        if (f < record.latents.fields() && --record.trials[f].rest < 0)
          try_move(record, f, tops[f], heat, key++);
      }
    }
  }

  // A level downhill gains where the slope passes half the curvature. Heat lowers that bar at random, which
  // lets two latents trade places.
  void try_move(const Record& record, int field, float top, float heat, uint32_t key) {
    Trial& trial = record.trials[field];
    const float* steps = steps_.steps[field];
    const float slope = kernels_.slope(record.cells, steps);
    const float move = slope > 0 ? -1 : 1;
    const float level = record.latents.level(field) + move;
    const float pull = level < 0 || level > top ? -std::abs(slope) : std::abs(slope);
    const float bar = 0.5F - heat * (centred_random(key, 0) + 0.5F);
    if (!(pull > bar * trial.curvature)) {
      if (trial.curvature > 0) trial.rest = (0.5F - heat - pull / trial.curvature) / kRestingGap + 0.5F;
      return;
    }
    trial.curvature = kernels_.curvature(record.cells, steps, changes_[0]);
    if (!(pull > bar * trial.curvature)) return;
    kernels_.move(record.cells, changes_[0], move);
    record.latents.set(field, level, top);
  }

  const LevelSteps& steps_;
  const SearchKernels& kernels_;
  LossModel model_;
  Matrix guesses_;             // [cell][field * corners + corner]
  std::vector<Trial> trials_;  // [record][field]
  Matrix changes_;
  std::vector<Record> records_;
};

}  // namespace

void search_levels(const TrainingSet& set, const SearchLoss& loss, std::span<const SearchRound> rounds,
                   uint32_t seed, Parameters& parameters, const ProgressCallback& progress) {
  if (rounds.empty()) return;
  std::vector<TierState> latents(parameters.latents.begin(), parameters.latents.end());
  EpochPlan frozen;
  frozen.fine.freeze_distance = frozen.coarse.freeze_distance = 1;
  for (TierState& tier : latents) tier.advance(frozen, 0, 0);
  const PassContext context{set,   parameters.network, latents, &loss.weights, &loss.quantiser,
                            false, loss.speck_weight};
  const bool has_mips =
      std::ranges::any_of(set.tiers, [](const TrainingTier& tier) { return tier.mips > 1; });
  const int positions = has_mips ? container::kPositions : container::Position::first(1);
  const LevelSteps steps(parameters.network.layers[0], parameters.latents[0].fine.tops,
                         (positions + kGroupPositions - 1) / kGroupPositions);
  const std::vector<int> tile_fields = fields_by_tile(set, parameters.latents);
  tbb::enumerable_thread_specific<WindowSearch> searches(std::cref(context), std::cref(steps),
                                                         std::span(tile_fields));

  for (int round = 0; round < std::ssize(rounds); ++round) {
    const std::vector<Window> windows = cut_windows(set, round);
    // In parts, between which the run can be stopped.
    constexpr size_t kPartWindows = 512;
    for (size_t first = 0; first < windows.size(); first += kPartWindows) {
      progress((round + static_cast<double>(first) / static_cast<double>(windows.size())) /
               static_cast<double>(rounds.size()));
      tbb::parallel_for(
          first, std::min(first + kPartWindows, windows.size()),
          [&](size_t w) {
            const Window& window = windows[w];
            searches.local().run(set.tiers[window.tier], window.across, window.down, rounds[round],
                                 stream_key(seed, RandomStream::search, round, w),
                                 *latents[window.tier].tiled());
          },
          tbb::simple_partitioner());
    }
  }
  searches.clear();
  for (const TierState& tier : latents) tier.tiled()->write_back();
}

}  // namespace weft::encoder
