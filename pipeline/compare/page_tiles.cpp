#include "pipeline/compare/page_tiles.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pipeline/compare/tile_packing.h"

namespace weft {
namespace {

// Mip 0 gets this many tiles for each one that another mip gets.
constexpr int kTurnsOfMipZero = 6;
// In texels, each way from the middle: what a desktop's picture shows at the start.
constexpr double kOpeningAcross = 160;
constexpr double kOpeningDown = 115;

// A place whose tile is wanted after `delay`. Each tile further off waits for `slope` more.
struct Sight {
  double x;
  double y;
  double delay;
  double slope;
};

int tiles_along(int side) { return (side + kPageTileSide - 1) / kPageTileSide; }

// Even noise then takes about a third of the budget, with the smaller mips.
int largest_preview(const container::Model& model, size_t budget) {
  constexpr size_t kMostTexels = size_t{1024} * 1024;
  const size_t most = std::clamp<size_t>(budget / 5 / model.channels.count, 1, kMostTexels);
  int mip = 0;
  while (static_cast<size_t>(model.mip_width(mip)) * model.mip_height(mip) > most) ++mip;
  return mip;
}

// The start and Weft's worst regions come first, then the other codecs', then those of single maps.
std::vector<Sight> ranked_sights(const MipSights& mip, int width, int height) {
  constexpr double kHalf = kRegionSide / 2.0;
  // The page does not start with an edge in view.
  const auto inside = [](double at, double reach, double side) {
    return side < 2 * reach ? side / 2 : std::clamp(at, reach, side - reach);
  };
  std::vector<Sight> sights{{inside(mip.start.x + kHalf, kOpeningAcross, width),
                             inside(mip.start.y + kHalf, kOpeningDown, height), 0, 1}};
  const auto add = [&](const Regions& regions, double delay, double delay_each, double slope) {
    for (const Region& region : regions) {
      sights.push_back({region.x + kHalf, region.y + kHalf, delay, slope});
      delay += delay_each;
    }
  };
  for (size_t row = 0; row < mip.worst.size(); ++row) {
    const bool weft = row == 0;
    add(mip.worst[row].of_all_maps, weft ? 0 : 1.5, weft ? 0.1 : 0.5, weft ? 3 : 6);
    for (const Regions& regions : mip.worst[row].of_each_map) add(regions, weft ? 2 : 3.5, 0.75, 8);
  }
  return sights;
}

// The mip's tiles, as row * across + column, with the most wanted first.
std::vector<int> tiles_in_turn(const MipSights& mip, int width, int height) {
  const std::vector<Sight> sights = ranked_sights(mip, width, height);
  const int across = tiles_along(width);
  std::vector<double> delays(static_cast<size_t>(across) * tiles_along(height), HUGE_VAL);
  tbb::parallel_for(0, tiles_along(height), [&](int row) {
    const auto gap = [](double at, int tile) {
      return std::max(std::abs(at / kPageTileSide - tile - 0.5) - 0.5, 0.0);
    };
    for (int column = 0; column < across; ++column) {
      double& delay = delays[row * across + column];
      for (const Sight& sight : sights) {
        const double distance =
            std::max(gap(sight.x, column), gap(sight.y, row) * kOpeningAcross / kOpeningDown);
        delay = std::min(delay, sight.delay + sight.slope * distance);
      }
    }
  });
  std::vector<int> tiles(delays.size());
  std::iota(tiles.begin(), tiles.end(), 0);
  std::stable_sort(tiles.begin(), tiles.end(), [&](int a, int b) { return delays[a] < delays[b]; });
  return tiles;
}

}  // namespace

PageTiles::PageTiles(const container::Model& model, const std::vector<MipSights>& mips, size_t budget)
    : model_(model),
      budget_(budget),
      layers_(static_cast<int>(mips[0].worst.size()) + 1),
      preview_mip_(largest_preview(model, budget)) {
  for (int mip = 0; mip < model.mip_count(); ++mip) {
    const int across = tiles_along(model.mip_width(mip));
    int turn = 0;
    for (const int tile : tiles_in_turn(mips[mip], model.mip_width(mip), model.mip_height(mip))) {
      for (int layer = 0; layer < layers_; ++layer) {
        const bool preview = layer == 0 && mip >= preview_mip_;
        queue_.push_back({mip, tile % across, tile / across, layer, preview ? -1 : turn, {}});
      }
      turn += mip == 0 ? 1 : kTurnsOfMipZero;
    }
  }
  std::stable_sort(queue_.begin(), queue_.end(),
                   [](const Piece& a, const Piece& b) { return a.turn < b.turn; });
}

// Each layer only lengthens the head, so what is cut from the queue now could never have fitted.
void PageTiles::add(int mip, int layer, const CodePlanes& planes, const CodePlanes& source) {
  constexpr size_t kPiecesAtOnce = 1024;
  size_t bytes = 0;
  for (size_t first = 0; first < queue_.size(); first += kPiecesAtOnce) {
    const size_t end = std::min(first + kPiecesAtOnce, queue_.size());
    tbb::parallel_for(first, end, [&](size_t i) {
      Piece& piece = queue_[i];
      if (piece.mip != mip || piece.layer != layer) return;
      piece.element = fmt::format(
          "<script type=\"text/plain\" id=\"tile-{}-{}-{}-{}\">{}</script>\n", layer, mip, piece.column,
          piece.row, packed_tile(planes, layer == 0 ? nullptr : &source, piece.column, piece.row));
    });
    for (size_t i = first; i < end; ++i) {
      bytes += queue_[i].element.size();
      if (bytes > budget_) return queue_.resize(i);
    }
  }
}

double PageTiles::coverage(int mip) const {
  const int width = model_.mip_width(mip);
  const int height = model_.mip_height(mip);
  double texels = 0;
  for (const Piece& piece : queue_) {
    if (piece.mip != mip || piece.layer != layers_ - 1) continue;
    texels += std::min(kPageTileSide, width - piece.column * kPageTileSide) *
              std::min(kPageTileSide, height - piece.row * kPageTileSide);
  }
  return texels / width / height;
}

void PageTiles::append_elements(std::string& html) const {
  for (const Piece& piece : queue_) html += piece.element;
}

}  // namespace weft
