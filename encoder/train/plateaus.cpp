#include "encoder/train/plateaus.h"

#include <map>

namespace weft::encoder {
namespace {

// Of all cells.
constexpr double kLeastPlateauShare = 0.03;
constexpr size_t kSampledTiles = 2048;

}  // namespace

Plateaus::Plateaus(const TrainingSet& set) : set_(set), codes_(set.outputs) {
  std::vector<std::map<uint16_t, int>> counts(set.outputs);
  const size_t tiles = set.tiers.front().tile_count;
  int cells = 0;
  // An odd step, so that the sample does not keep to a few columns.
  for (size_t tile = 0; tile < tiles; tile += tiles / kSampledTiles | 1, cells += kTileCells) {
    const std::vector<uint8_t> flat = flat_cells(tile);
    for (size_t i = 0; i < flat.size(); ++i) {
      if (flat[i] != 0) ++counts[i / kTileCells][set.codes(tile, 0)[i]];
    }
  }
  for (int o = 0; o < set.outputs; ++o) {
    for (const auto& [code, count] : counts[o]) {
      if (count >= kLeastPlateauShare * cells) codes_[o].push_back(code);
    }
  }
}

std::vector<uint8_t> Plateaus::flat_cells(size_t tile) const {
  std::vector<uint8_t> flat(static_cast<size_t>(set_.outputs) * kTileCells, 1);
  const uint16_t* first = set_.codes(tile, 0);
  for (int position = 1; position < container::Position::first(1); ++position) {
    const uint16_t* codes = set_.codes(tile, position);
    for (size_t i = 0, count = flat.size(); i < count; ++i) flat[i] &= codes[i] == first[i] ? 1 : 0;
  }
  return flat;
}

std::vector<uint8_t> Plateaus::in_tile(size_t tile) const {
  if (std::ranges::all_of(codes_, &std::vector<uint16_t>::empty)) return {};
  std::vector<uint8_t> flat = flat_cells(tile);
  for (size_t i = 0; i < flat.size(); ++i) {
    if (flat[i] != 0 && !std::ranges::binary_search(codes_[i / kTileCells], set_.codes(tile, 0)[i]))
      flat[i] = 0;
  }
  return flat;
}

}  // namespace weft::encoder
