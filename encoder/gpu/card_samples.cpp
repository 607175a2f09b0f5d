#include "encoder/gpu/card_samples.h"

#include <tbb/parallel_for.h>

namespace weft::encoder {
namespace {

// Small enough to stay in the cache until it is sent.
constexpr size_t kPartSamples = 1 << 20;

template <class T>
void interleave_tile(const T* from, int outputs, T* to) {
  for (int position = 0; position < container::kPositions; ++position, from += outputs * kTileCells) {
    for (int cell = 0; cell < kTileCells; ++cell) {
      for (int o = 0; o < outputs; ++o) *to++ = from[o * kTileCells + cell];
    }
  }
}

template <class T>
void arrange_samples(const TrainingSet& set,
                     const T* (TrainingSet::*samples)(size_t tile, int position) const,
                     const SampleSink<T>& sink) {
  std::vector<const T*> tiles;
  for (size_t tile = 0; tile < set.tiles.size(); ++tile) {
    if (const T* values = (set.*samples)(tile, 0)) tiles.push_back(values);
  }
  const size_t each = tile_samples(set);
  const size_t part_tiles = std::min(kPartSamples / each, tiles.size());
  std::vector<T> part(part_tiles * each);
  for (size_t first = 0; first < tiles.size(); first += part_tiles) {
    const size_t count = std::min(part_tiles, tiles.size() - first);
    tbb::parallel_for(size_t{0}, count,
                      [&](size_t i) { interleave_tile(tiles[first + i], set.outputs, &part[i * each]); });
    sink(std::span(part).first(count * each), first * each);
  }
}

}  // namespace

size_t tile_samples(const TrainingSet& set) {
  return size_t{container::kPositions} * kTileCells * set.outputs;
}

void arrange_codes(const TrainingSet& set, const SampleSink<uint16_t>& sink) {
  arrange_samples(set, &TrainingSet::codes, sink);
}

void arrange_importance(const TrainingSet& set, const SampleSink<uint8_t>& sink) {
  arrange_samples(set, &TrainingSet::importance, sink);
}

}  // namespace weft::encoder
