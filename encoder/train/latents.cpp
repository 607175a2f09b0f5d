#include "encoder/train/latents.h"

#include <tbb/parallel_for.h>

#include <bit>

#include "platform/pages.h"

namespace weft::encoder {
namespace {

// The low byte of std::lrint, in a form that vectorises: a float this large has no fraction.
constexpr auto nearest_level = [](float level) {
  return static_cast<uint8_t>(std::bit_cast<uint32_t>(level + 0x1.8p23F));
};

}  // namespace

LatentGrid::LatentGrid(const container::GridShape& of, const container::GridLayout& placed,
                       std::array<bool, 2> tied_sides)
    : grid(of), layout(placed), tied(tied_sides), fields(of.fields()) {
  make_levels();
  grid.for_each_field([&](int /*index*/, const container::Field& field) {
    tops.push_back(static_cast<float>(field.slot.top()));
  });
}

void LatentGrid::make_levels() {
  const size_t count = static_cast<size_t>(padded(layout.width * layout.height)) * fields;
  levels.reserve(count);
  os::prefer_large_pages(std::as_writable_bytes(std::span(levels.data(), count)));
  levels.resize(count);
}

void LatentGrid::pack(std::span<uint8_t> tier_data) const {
  if (fields == 0) return;
  tbb::parallel_for(0, layout.height, [&](int y) {
    const float* first = &levels[at(0, y)];
    std::vector<uint8_t> rounded(static_cast<size_t>(layout.width) * fields);
    std::transform(first, first + rounded.size(), rounded.begin(), nearest_level);
    if (tied[0]) std::copy_n(rounded.begin(), fields, rounded.end() - fields);
    grid.for_each_field([&](int index, const container::Field& field) {
      const size_t bytes = grid[field.plane].bytes;
      uint8_t* row = &tier_data[layout.offsets[field.plane] + bytes * y * layout.width + field.byte];
      const container::Slot slot = field.slot;
      const uint8_t* from = &rounded[index];
      for (size_t x = 0, width = layout.width, step = fields; x < width; ++x)
        row[bytes * x] |= static_cast<uint8_t>((from[step * x] & slot.top()) << slot.shift);
    });
  });
}

void LatentGrid::pack_tiles(const container::TileLayout& tiles, std::span<uint8_t> tier_data) const {
  using container::kSliceBytes;
  container::ClassTable::write(classes.of_tiles, classes.planes, &tier_data[tiles.table]);
  const container::ClassTable table(&tier_data[tiles.table], classes.planes);
  const container::PlaneShape plane = grid[0];
  tbb::parallel_for(size_t{0}, tiles.count(), [&](size_t tile) {
    const container::TileSlices slices = table.slices_of(tile);
    for (int record = 0; record < kSliceBytes; ++record) {
      if (!stores(tile, record)) continue;
      const float* level = &levels[in_tile(tile, record)];
      for (int p = 0; p < slices.count; ++p) {
        uint8_t& byte = tier_data[(slices.first + p) * kSliceBytes + record];
        for (int s = 0; s < plane.slots; ++s)
          byte |= static_cast<uint8_t>(nearest_level(*level++) << plane.slot(s).shift);
      }
    }
  });
}

}  // namespace weft::encoder
