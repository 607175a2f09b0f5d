// Radiance's RGBE pictures, in any of their eight orientations and three kinds of row.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <sstream>
#include <vector>

#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"

namespace weft {
namespace {

using Rgbe = std::array<uint8_t, 4>;

struct RadianceHeader {
  explicit RadianceHeader(ByteReader& cursor) {
    for (std::string_view line = cursor.until('\n'); !line.empty(); line = cursor.until('\n')) {
      if (line.starts_with("FORMAT=") && line.find("32-bit_rle_rgbe") == std::string_view::npos)
        throw_unsupported(line.find("xyze") != std::string_view::npos ? "HDR in XYZ colour"
                                                                      : "HDR that is not RGBE");
      if (double factor = 1;
          line.starts_with("EXPOSURE=") && std::istringstream(std::string(line.substr(9))) >> factor)
        exposure *= factor;
    }
    // Such as "-Y 480 +X 640". The axis that changes slowly comes first, and Y points up.
    std::istringstream size{std::string(cursor.until('\n'))};
    std::string across;
    std::string down;
    int64_t width = 0;
    int64_t height = 0;
    size >> down >> height >> across >> width;
    orientation.by_columns = down.ends_with('X');
    if (orientation.by_columns) {
      std::swap(across, down);
      std::swap(width, height);
    }
    if (!size || (across != "+X" && across != "-X") || (down != "-Y" && down != "+Y"))
      throw_damaged("HDR", "it gives no size");
    orientation.from_right = across == "-X";
    orientation.from_bottom = down == "+Y";
    info = checked_image_info("HDR", width, height, 3, SampleType::f32);
  }

  ImageInfo info;
  Orientation orientation;
  double exposure = 1;
};

[[noreturn]] void throw_overlong_run() { throw_damaged("HDR", "a run does not fit its row"); }

void read_runs_by_component(ByteReader& cursor, std::span<Rgbe> row) {
  for (int component = 0; component < 4; ++component) {
    for (size_t x = 0; x < row.size();) {
      const uint32_t code = cursor.byte();
      const bool repeats = code > 128;
      const size_t count = repeats ? code - 128 : code;
      if (count == 0 || count > row.size() - x) throw_overlong_run();
      const FileBytes data = cursor.take(repeats ? 1 : count);
      for (size_t i = 0; i < count; ++i) row[x++][component] = static_cast<uint8_t>(data[repeats ? 0 : i]);
    }
  }
}

// A texel of 1, 1, 1 repeats the one before. Each in a series gives the next byte of the count.
void read_whole_texels(ByteReader& cursor, std::span<Rgbe> row) {
  int shift = 0;
  for (size_t x = 0; x < row.size();) {
    Rgbe texel;
    for (uint8_t& component : texel) component = cursor.byte();
    if (x > 0 && texel[0] == 1 && texel[1] == 1 && texel[2] == 1) {
      const size_t count = size_t{texel[3]} << shift;
      if (shift > 8 || count > row.size() - x) throw_overlong_run();
      std::fill_n(row.begin() + x, count, row[x - 1]);
      x += count;
      shift += 8;
    } else {
      row[x++] = texel;
      shift = 0;
    }
  }
}

void read_radiance_row(ByteReader& cursor, std::span<Rgbe> row) {
  const uint32_t start = ByteReader(cursor).big(4);
  if (row.size() < 8 || start >> 15 != 0x0202 << 1) return read_whole_texels(cursor, row);
  if ((cursor.big(4) & 0x7FFF) != row.size()) throw_damaged("HDR", "a row has the wrong length");
  read_runs_by_component(cursor, row);
}

ImageInfo probe_radiance(FileBytes file, std::string_view /*layer*/) {
  ByteReader cursor(file, "HDR");
  return RadianceHeader(cursor).info;
}

StoredImage decode_radiance(FileBytes file, std::string_view /*layer*/) {
  ByteReader cursor(file, "HDR");
  const RadianceHeader header(cursor);
  const int length = header.orientation.by_columns ? header.info.height : header.info.width;
  const int rows = header.orientation.by_columns ? header.info.width : header.info.height;
  std::vector<Rgbe> row(length);
  // A first pass refuses a short file before the image is allocated.
  ByteReader ahead = cursor;
  for (int y = 0; y < rows; ++y) read_radiance_row(ahead, row);

  std::array<float, 256> scales{};
  for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0F, exponent - 136);
  Image image(length, rows, 3, SampleType::f32);
  std::vector<float> values(image.row_samples());
  for (int y = 0; y < rows; ++y) {
    read_radiance_row(cursor, row);
    for (int x = 0; x < length; ++x) {
      for (int c = 0; c < 3; ++c) values[3 * x + c] = static_cast<float>(row[x][c]) * scales[row[x][3]];
    }
    image.write_row(y, values);
  }
  StoredImage stored{upright(std::move(image), header.orientation)};
  if (header.exposure != 1) {
    stored.notes.warn(NoteCode::ignored_image_data, "",
                      fmt::format("was exposed by a factor of {:g}, which is not undone", header.exposure));
  }
  return stored;
}

}  // namespace

const ImageCodec kRadianceCodec = {probe_radiance, decode_radiance};

}  // namespace weft
