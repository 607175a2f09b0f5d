#include "pipeline/compare/page.h"

#include <embedded/kPageHtml.h>
#include <embedded/kPageScript.h>
#include <embedded/kPageStyle.h>

#include <algorithm>
#include <cmath>

#include "material/roles.h"
#include "pipeline/compare/page_classes.h"
#include "pipeline/compare/report.h"
#include "pipeline/compare/tile_packing.h"
#include "pipeline/page_text.h"

namespace weft {
namespace {

Report page_map(const container::Model& model, int index) {
  const container::StoredMap& map = model.maps[index];
  Report channels = Report::array();
  for (int c = model.first_channel(index); c < model.first_channel(index + 1); ++c) {
    channels.push_back({{"index", c},
                        {"role", role_name(static_cast<Role>(model.channels[c].role))},
                        {"srgb", model.channels[c].srgb},
                        {"constant", model.channels[c].storage == container::Storage::constant}});
  }
  return {{"name", map.name},
          {"channels", channels},
          {"cutoff", map.alpha_cutoff},
          {"rounded", map.source_type != container::SourceType::u8},
          {"green_down", map.normal_convention == WEFT_NORMAL_DIRECTX}};
}

Report page_regions(const Regions& regions) {
  Report list = Report::array();
  for (const Region& region : regions)
    list.push_back({region.x, region.y, std::round(10 * region.psnr) / 10});
  return list;
}

// The rows of --json, with each mip's worst regions. Without the maps' names, which can be long, their size
// is bounded well below the smallest page's.
Report page_rows(const Comparison& comparison, const std::vector<MipSights>& mips) {
  Report rows = rows_report(comparison);
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[row].erase("maps");
    for (Report& texture : rows[row]["textures"]) texture.erase("maps");
    for (size_t mip = 0; mip < mips.size(); ++mip) {
      Report& level = rows[row]["mips"][mip];
      const WorstRegions& worst = mips[mip].worst[row];
      level["regions"] = page_regions(worst.of_all_maps);
      for (size_t m = 0; m < worst.of_each_map.size(); ++m) {
        level["maps"][m].erase("name");
        level["maps"][m]["regions"] = page_regions(worst.of_each_map[m]);
      }
    }
  }
  return rows;
}

}  // namespace

void ComparePage::find_regions(int mip, const CodePlanes& source, const CodePlanes& decoded,
                               TexelMask mapped) {
  const RegionFinder finder(model_, source, mapped);
  MipSights& sights = mips_[mip];
  sights.worst.push_back(finder.worst(decoded));
  if (sights.worst.size() > 1) return;
  // A reader who changes the mip stays at the same place.
  sights.start = mip == 0 ? finder.busiest(sights.worst[0].of_all_maps)
                          : Region{((mips_[0].start.x + kRegionSide / 2) >> mip) - kRegionSide / 2,
                                   ((mips_[0].start.y + kRegionSide / 2) >> mip) - kRegionSide / 2, 0};
}

ComparePage::Written ComparePage::write(const Comparison& comparison, const Material& material,
                                        const Codecs& codecs, size_t most_bytes,
                                        const std::function<void(double done)>& progress) const {
  constexpr size_t kHoldingsBytes = 1000;
  Report report{{"name", comparison.name},
                {"tile_side", kPageTileSide},
                {"region_side", kRegionSide},
                {"start", {mips_[0].start.x, mips_[0].start.y}},
                {"unmapped_share", comparison.unmapped_share.value_or(0)},
                {"tiers", page_classes(model_)},
                {"rows", page_rows(comparison, mips_)}};
  for (int m = 0; m < model_.maps.count; ++m) report["maps"].push_back(page_map(model_, m));
  const std::string frame = page_frame(embedded::kPageHtml, embedded::kPageStyle, embedded::kPageScript);
  const size_t data_place = frame.find(kPageDataMark);
  Written page{frame.substr(0, data_place) + json_element("report", report_line(report)), {}};

  const size_t fixed_bytes = page.html.size() + kHoldingsBytes + frame.size() - data_place;
  PageTiles tiles(model_, mips_, most_bytes - std::min(fixed_bytes, most_bytes));
  for (int mip = 0; mip < model_.mip_count(); ++mip) {
    const CodePlanes source = source_planes(material, model_, mip);
    tiles.add(mip, 0, source, source);
    for (size_t c = 0; c < codecs.size(); ++c) {
      progress(share_done(codecs, mip, c));
      tiles.add(mip, static_cast<int>(c) + 1, codecs[c]->decode(mip), source);
    }
  }
  for (int mip = 0; mip < model_.mip_count(); ++mip) page.coverage.push_back(tiles.coverage(mip));
  page.html += json_element("holdings",
                            report_line({{"preview_mip", tiles.preview_mip()}, {"coverage", page.coverage}}));
  tiles.append_elements(page.html);
  page.html.append(frame, data_place);
  return page;
}

}  // namespace weft
