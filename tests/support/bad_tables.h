// Files of format 2 whose checksums are right, and whose first tier's table is not.
#pragma once

#include "formats/container/reader.h"
#include "tests/support/checksums.h"
#include "tests/support/fixtures.h"

namespace weft::test {

inline std::vector<std::vector<uint8_t>> files_with_bad_tables() {
  using namespace container;
  const std::vector<uint8_t> good = read_fixture("v2/tiled.weft");
  Model model;
  if (!read_model(good, model).ok()) throw std::runtime_error("v2/tiled.weft is refused");
  const Tier& tier = model.tiers[0];
  const TileLayout tiles = tier_layout(model, tier).tiles;
  const size_t last_run = (tiles.count() - 1) / kRunTiles;

  std::vector<std::vector<uint8_t>> files;
  const auto add = [&](size_t index, const auto& change) {
    std::vector<uint8_t>& file = files.emplace_back(good);
    uint8_t* at = &file[&tier.data[tiles.table] - good.data() + index * sizeof(ClassRun)];
    auto run = load<ClassRun>(at);
    change(run);
    store(at, run);
    repair_checksums(file);
  };
  add(0, [](ClassRun& run) { run.first_slice = 1; });
  add(last_run, [](ClassRun& run) { ++run.first_slice; });
  add(last_run, [](ClassRun& run) { --run.first_slice; });
  add(last_run, [](ClassRun& run) { run.first_slice = UINT32_MAX; });
  // The last class is the richest, so these tiles run past the last slice, or into the next run's.
  add(last_run, [](ClassRun& run) { run.low_bits = run.high_bits = UINT16_MAX; });
  add(0, [](ClassRun& run) { run.low_bits = run.high_bits = UINT16_MAX; });
  // And these leave a gap.
  add(0, [](ClassRun& run) { run.low_bits = run.high_bits = 0; });
  return files;
}

}  // namespace weft::test
