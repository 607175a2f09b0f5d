// How a block of the pass shares out its work. A block serves one position, so all of its cells share their
// weights. It takes a batch of tiles at a time, and their activations never leave shared memory.
#ifndef WEFT_KERNELS_BATCH_H
#define WEFT_KERNELS_BATCH_H

#include "encoder/gpu/kernels/network.h"

namespace weft_train {

constexpr int kPassThreads = kPassWaves * kWaveSize;
constexpr int kBatchCells = kBatchTiles * kCells;

// A cell's row: its corners' fields, its activations, and its units' gradients. Before them comes a chunk of
// ones, which are the biases' input, and which also spread a fragment's rows over all banks.
constexpr int kOnes = -kChunk;
constexpr int kFirstActivation = kFieldColumns;
constexpr int kFirstGradient = kFirstActivation + kActivations;
constexpr int kRow = kChunk + kFirstGradient + kUnits;

struct SharedBatch {
  Half rows[kBatchCells][kRow];

  WEFT_DEVICE Half* cell(int index) { return rows[index] + kChunk; }
};
static_assert(sizeof(SharedBatch) <= 48 * 1024, "every card has this much shared memory for a block");

// A team of waves takes one tile forwards and back. It is a single wave unless the network is large, and
// then the teams need not wait for each other.
constexpr int kTeamWaves = kPassWaves / kBatchTiles;
constexpr int kTeamThreads = kTeamWaves * kWaveSize;

WEFT_DEVICE int team() { return wave() / kTeamWaves; }
WEFT_DEVICE int team_wave() { return wave() % kTeamWaves; }
WEFT_DEVICE int team_thread() {
  return static_cast<unsigned>(thread_index() + unknown_zero()) % kTeamThreads;
}

WEFT_DEVICE void team_barrier() {
  if constexpr (kTeamWaves == 1) {
    wave_barrier();
  } else {
    block_barrier();
  }
}

// Calls visit(i) for each i below Count, once in the team.
template <int Count, class Visit>
WEFT_DEVICE void share_in_team(Visit visit) {
  const int thread = team_thread();
  WEFT_UNROLL
  for (int first = 0; first < Count; first += kTeamThreads) {
    if (first + kTeamThreads <= Count || first + thread < Count) visit(first + thread);
  }
}

// A wave's share of a run of a layer's `Width` units, with their values in all cells of its team's tile.
// Two fragments at a time keep the matrix unit busy, and more would take too many registers.
template <int Width>
struct Units {
  static constexpr int kTurns = Width > kTeamWaves* kSide ? 2 : 1;
  static constexpr int kRun = kTurns * kTeamWaves * kSide;

  int first = 0;
  float values[kTurns][kLaneSums] = {};

  // Calls visit(turn, its first unit) for each of the wave's fragments.
  template <class Visit>
  WEFT_DEVICE void for_each(Visit visit) const {
    WEFT_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int unit = first + (turn * kTeamWaves + team_wave()) * kSide;
      if (first + (turn + 1) * kTeamWaves * kSide <= Width || unit < Width) visit(turn, unit);
    }
  }

  // Adds the products of `Depth` values in each cell's row with packed weights. The fragment for a unit and
  // a k starts at weights + offset(unit, k).
  template <int Depth, class Place>
  WEFT_DEVICE void add_products(const Half* cells, const Half* weights, Place offset) {
    if (first + team_wave() * kSide >= Width) return;
    WEFT_UNROLL
    for (int k = 0; k < Depth; k += kSide) {
      const auto left = left_operand(SharedRows{{cells + k, kRow}});
      for_each([&](int turn, int unit) {
        add_product(values[turn], left, right_operand(Packed{weights + offset(unit, k)}));
      });
    }
  }
};

// What a team is working on.
struct TeamWork {
  const Buffers& buffers;
  Half* cells;  // The first cell's row.
  int position;
  bool rounds;
  int slot;
  bool is_spare;  // A batch that is short repeats the last tile, with no weight.
  const TileInfo& tile;
  int fresh;  // unknown_zero().

  WEFT_DEVICE bool counts() const { return !is_spare && depth_of(position) < tile.mips; }
};

// Calls visit(work) for each batch in the block's slice of the first `slots` tiles of `order`.
template <class Visit>
WEFT_DEVICE void for_each_batch(const Buffers& buffers, SharedBatch& batch, const TileInfo* order, int slots,
                                bool rounds, Visit visit) {
  // The shuffle tells NVIDIA's compiler that all lanes agree, so that they share the tile's registers.
  const int own = shuffle(team(), 0);
  Half* cells = batch.cell(own * kCells);
  if (const int cell = team_thread(); cell < kCells) {
    const int ones = pack_halves(1, 1);
    write_words(cells + cell * kRow + kOnes, {ones, ones, ones, ones});
    if (kFirstCoarseFeature + kCoarseWidth < kFeatures)
      write_words(cells + cell * kRow + kFirstActivation + kFeatures - kChunk, {0, 0, 0, 0});
  }
  WEFT_NO_UNROLL
  for (int first = block_index() / kCellPositions * kBatchTiles; first < slots;
       first += buffers.slices * kBatchTiles) {
    const int slot = first + own;
    visit(TeamWork{buffers, cells, block_index() % kCellPositions, rounds, slot, slot >= slots,
                   order[slot < slots ? slot : slots - 1], unknown_zero()});
    block_barrier();
  }
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_BATCH_H
