#include "formats/image/orientation.h"

#include <fmt/core.h>

#include <cstring>

#include "material/channels.h"

namespace weft {
namespace {

Image transposed(const Image& stored) {
  Image image(stored.height(), stored.width(), stored.channels(), stored.type());
  const size_t bytes = stored.channels() * sample_bytes(stored.type());
  for (size_t y = 0; y < static_cast<size_t>(image.height()); ++y) {
    for (size_t x = 0; x < static_cast<size_t>(image.width()); ++x) {
      std::memcpy(&image.bytes()[(y * image.width() + x) * bytes],
                  &stored.bytes()[(x * stored.width() + y) * bytes], bytes);
    }
  }
  return image;
}

}  // namespace

Image upright(Image stored, Orientation orientation) {
  if (orientation.by_columns) stored = transposed(stored);
  if (orientation.from_right) flip_horizontally(stored);
  if (orientation.from_bottom) flip_vertically(stored);
  return stored;
}

void note_exif_orientation(FileBytes exif, Notes& notes) {
  constexpr uint32_t kOrientationTag = 274;
  constexpr uint64_t kEntryBytes = 12;
  if (as_text(exif).starts_with("Exif") && exif.size() > 6) exif = exif.subspan(6);
  const auto number = [&](uint64_t offset, size_t bytes) -> uint32_t {
    if (offset + bytes > exif.size()) return 0;
    return (as_text(exif).starts_with("MM") ? big_endian : little_endian)(exif.subspan(offset, bytes));
  };
  const uint64_t directory = number(4, 4);
  for (uint32_t i = 0; i < number(directory, 2); ++i) {
    const uint64_t entry = directory + 2 + i * kEntryBytes;
    const uint32_t value = number(entry + 8, 2);
    if (number(entry, 2) != kOrientationTag || value < 2 || value > 8) continue;
    notes.warn(NoteCode::orientation, "",
               fmt::format("its Exif orientation of {} is ignored, so a viewer may show it turned or "
                           "mirrored; save it without that tag",
                           value));
    return;
  }
}

}  // namespace weft
