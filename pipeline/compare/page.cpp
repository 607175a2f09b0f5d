#include "pipeline/compare/page.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <zlib.h>

#include <numeric>

#include "material/roles.h"
#include "pipeline/compare/report.h"

namespace weft {

// The files of page/, which the build joins.
const char* page_text();

namespace {

constexpr int kPageTile = 256;
constexpr size_t kMostPageTiles = 16;
// The other tiles show one texel of the source in each square of this side.
constexpr int kPreviewSide = 8;

int tiles_along(int side) { return (side + kPageTile - 1) / kPageTile; }
int tile_at(const CodePlanes& planes, int x, int y) {
  return y / kPageTile * tiles_along(planes.width) + x / kPageTile;
}

// The middle, which flatters no codec, and then the tiles where Weft is at its worst.
std::vector<bool> choose_tiles(const CodePlanes& source, const CodePlanes& weft, size_t count) {
  std::vector<double> errors(count);
  for (size_t c = 0; c < source.channels.size(); ++c) {
    for (int y = 0, i = 0; y < source.height; ++y) {
      for (int x = 0; x < source.width; ++x, ++i) {
        const double error = source.channels[c][i] - weft.channels[c][i];
        errors[tile_at(source, x, y)] += error * error;
      }
    }
  }
  for (const int x : {(source.width - 1) / 2, source.width / 2}) {
    for (const int y : {(source.height - 1) / 2, source.height / 2}) errors[tile_at(source, x, y)] = HUGE_VAL;
  }
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return errors[a] > errors[b]; });
  std::vector<bool> tiles(count);
  for (size_t i = 0; i < kMostPageTiles; ++i) tiles[order[i]] = true;
  return tiles;
}

std::string base64_text(std::span<const uint8_t> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; ++i) group = group << 8 | (at + i < bytes.size() ? bytes[at + i] : 0);
    for (size_t i = 0; i < 4; ++i) text += at + i <= bytes.size() ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

// Small differences are noise, in which a search for repeats finds only runs.
std::string deflated_text(std::vector<uint8_t> bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, Z_RLE) != Z_OK) throw std::bad_alloc();
  std::vector<uint8_t> packed(deflateBound(&stream, bytes.size()));
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::logic_error("deflate overran its own bound");
  return base64_text(std::span(packed).first(stream.total_out));
}

// Packs bytes_of(channel) for every channel.
template <class BytesOf>
std::vector<std::string> pack_planes(size_t channels, const BytesOf& bytes_of) {
  std::vector<std::string> packed(channels);
  tbb::parallel_for(size_t{0}, channels, [&](size_t c) { packed[c] = deflated_text(bytes_of(c)); });
  return packed;
}

std::vector<uint8_t> plane_bytes(const std::vector<uint16_t>& codes) {
  std::vector<uint8_t> bytes(codes.size());
  std::transform(codes.begin(), codes.end(), bytes.begin(),
                 [](uint16_t code) { return container::code_to_8_bits(code); });
  return bytes;
}

// Calls visit(y, left, right) for each row of each tile that the page leaves out.
template <class Visit>
void for_missing_rows(const CodePlanes& planes, const std::vector<bool>& tiles, const Visit& visit) {
  for (int y = 0; y < planes.height; ++y) {
    for (int x = 0; x < planes.width; x += kPageTile) {
      if (!tiles[tile_at(planes, x, y)]) visit(y, x, std::min(x + kPageTile, planes.width));
    }
  }
}

// Each byte less the one above it, and then less the one to its left.
std::vector<uint8_t> neighbour_differences(const std::vector<uint8_t>& bytes, size_t width) {
  std::vector<uint8_t> differences = bytes;
  std::transform(bytes.begin() + width, bytes.end(), bytes.begin(), differences.begin() + width,
                 std::minus<>());
  for (auto row = differences.begin(); row != differences.end(); row += width)
    std::adjacent_difference(row, row + width, row);
  return differences;
}

Report page_map(const container::Model& model, int index) {
  const container::Map& map = model.maps[index];
  Report channels = Report::array();
  for (int c = model.first_channel(index); c < model.first_channel(index + 1); ++c) {
    channels.push_back({{"index", c},
                        {"role", role_name(static_cast<Role>(model.channels[c].role))},
                        {"srgb", model.channels[c].srgb}});
  }
  return {{"name", map.name},
          {"channels", channels},
          {"cutoff", map.alpha_cutoff},
          {"green_down", map.normal_convention == WEFT_NORMAL_DIRECTX}};
}

}  // namespace

void ComparePage::start_mip(const CodePlanes& source, const CodePlanes& weft) {
  const size_t count = static_cast<size_t>(tiles_along(source.width)) * tiles_along(source.height);
  Mip& mip = mips_.emplace_back();
  mip.tiles =
      whole_ || count <= kMostPageTiles ? std::vector<bool>(count, true) : choose_tiles(source, weft, count);
  mip.planes.push_back(pack_planes(source.channels.size(), [&](size_t c) {
    std::vector<uint8_t> bytes = plane_bytes(source.channels[c]);
    for_missing_rows(source, mip.tiles, [&](int y, int left, int right) {
      const uint8_t* from = &bytes[(y & -kPreviewSide) * source.width];
      for (int x = left; x < right; ++x) bytes[y * source.width + x] = from[x & -kPreviewSide];
    });
    return neighbour_differences(bytes, source.width);
  }));
}

void ComparePage::add_codec(const CodePlanes& source, const CodePlanes& decoded) {
  Mip& mip = mips_.back();
  mip.planes.push_back(pack_planes(source.channels.size(), [&](size_t c) {
    std::vector<uint8_t> bytes = plane_bytes(decoded.channels[c]);
    const std::vector<uint8_t> wanted = plane_bytes(source.channels[c]);
    std::transform(bytes.begin(), bytes.end(), wanted.begin(), bytes.begin(), std::minus<>());
    for_missing_rows(source, mip.tiles, [&](int y, int left, int right) {
      std::fill_n(&bytes[y * source.width + left], right - left, 0);
    });
    return bytes;
  }));
}

std::string ComparePage::html(const Comparison& comparison) const {
  constexpr std::string_view kPlace = "<!-- data -->";
  Report report{{"name", comparison.name}, {"tile_side", kPageTile}, {"rows", rows_report(comparison)}};
  for (int m = 0; m < model_.maps.count; ++m) report["maps"].push_back(page_map(model_, m));
  for (const Mip& mip : mips_) report["tiles"].push_back(mip.tiles);

  const std::string_view page = page_text();
  std::string html(page.substr(0, page.find(kPlace)));
  html += R"(<script type="application/json" id="report">)";
  // A name must not be able to end the element.
  for (const char c : report_line(report))
    html += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  html += "</script>\n";
  for (size_t mip = 0; mip < mips_.size(); ++mip) {
    for (size_t codec = 0; codec < mips_[mip].planes.size(); ++codec) {
      for (int c = 0; c < model_.channels.count; ++c) {
        html += fmt::format("<script type=\"text/plain\" id=\"plane-{}-{}-{}\">{}</script>\n", codec, mip, c,
                            mips_[mip].planes[codec][c]);
      }
    }
  }
  return html += page.substr(page.find(kPlace) + kPlace.size());
}

}  // namespace weft
