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
  const size_t count = static_cast<size_t>(padded(placed.width * placed.height)) * fields;
  levels.reserve(count);
  os::prefer_large_pages(std::as_writable_bytes(std::span(levels.data(), count)));
  levels.resize(count);
  grid.for_each_field([&](int /*index*/, const container::Field& field) {
    tops.push_back(static_cast<float>(field.slot.top()));
  });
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

}  // namespace weft::encoder
