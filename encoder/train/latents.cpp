#include "encoder/train/latents.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace weft::encoder {

LatentGrid::LatentGrid(const container::GridShape& of, const container::GridLayout& placed,
                       std::array<bool, 2> tied_sides)
    : grid(of),
      layout(placed),
      tied(tied_sides),
      fields(of.fields()),
      levels(static_cast<size_t>(padded(placed.width * placed.height)) * fields) {
  grid.for_each_field([&](int /*index*/, const container::Field& field) {
    tops.push_back(static_cast<float>(field.slot.top()));
  });
}

void LatentGrid::pack(std::span<uint8_t> tier_data) const {
  tbb::parallel_for(0, layout.height, [&](int y) {
    grid.for_each_field([&](int index, const container::Field& field) {
      const size_t bytes = grid[field.plane].bytes;
      uint8_t* row = &tier_data[layout.offsets[field.plane] + bytes * y * layout.width + field.byte];
      for (int x = 0; x < layout.width; ++x) {
        const auto level = static_cast<unsigned>(std::lrint(levels[at(x, y) + index]));
        row[bytes * x] |= static_cast<uint8_t>((level & field.slot.top()) << field.slot.shift);
      }
    });
  });
}

}  // namespace weft::encoder
