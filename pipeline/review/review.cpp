#include "pipeline/review/review.h"

#include <algorithm>
#include <cmath>

#include "codes/mip_quality.h"
#include "formats/image/image_writer.h"
#include "material/roles.h"
#include "pipeline/blocks/block_set.h"
#include "pipeline/json_report.h"
#include "pipeline/review/contact_sheet.h"
#include "pipeline/review/texel_picks.h"
#include "quality/similarity.h"
#include "quality/visibility.h"

namespace weft {
namespace {

double to_hundredths(double decibels) { return std::round(100 * decibels) / 100; }

CodePlanes through_bc7_set(const container::Model& model, const CodePlanes& source) {
  CodePlanes decoded = constant_planes(model, source.width, source.height);
  for (const weft_texture& texture : set_textures(model, BlockSet::bc7)) {
    const BlockTexture level{.format = texture.format,
                             .width = source.width,
                             .height = source.height,
                             .mips = 1,
                             .blocks = encode_planes(model, source, texture)};
    decode_into_planes(model, texture, level, 0, decoded);
  }
  return decoded;
}

// One mip of the source, of the file and of the BC7 set.
class MipReview {
 public:
  MipReview(const Material& material, const encoder::DecodedFile& file, int mip)
      : model_(file.model()), mip_(mip), bc7_errors_(model_.maps.count) {
    const CodePlanes source = source_planes(material, model_, mip);
    const CodePlanes weft = decoded_planes(file, mip);
    const TexelMask mapped = material.mapped.empty() ? TexelMask() : material.mapped[mip];
    score_bc7(material, source);
    find_worst_region(RegionFinder(model_, source, mapped), weft);
    const TexelPicks picks = TexelPicks::of_region(source.width, source.height, region_);
    versions_ = {picks.from(source), picks.from(weft), through_bc7_set(model_, picks.from(source))};
    mapped_ = picks.from(mapped);
  }

  [[nodiscard]] double bc7_psnr(int map) const { return bc7_errors_[map].psnr(); }
  [[nodiscard]] double bc7_psnr() const {
    ErrorSums all;
    for (const ErrorSums& errors : bc7_errors_) all.add(errors);
    return all.psnr();
  }

  // Draws the worst region in that column, and describes it.
  Report show(ContactSheet& sheet, int column) const {
    const ShownChannels shown = worst_channels();
    sheet.add_region(column, versions_, mapped_, shown);
    std::vector<Channel> channels;
    for (const int c : shown) {
      if (c != kNoChannel) channels.push_back({static_cast<Role>(model_.channels[c].role)});
    }
    return {{"mip", mip_},
            {"bc7_psnr", to_hundredths(bc7_psnr())},
            {"x", region_.x},
            {"y", region_.y},
            {"map", map_},
            {"roles", describe_roles(channels)},
            {"region_psnr", to_hundredths(region_.psnr)}};
  }

 private:
  // On a sample, since encoding all of a large mip can take longer than training it.
  void score_bc7(const Material& material, const CodePlanes& source) {
    const TexelPicks picks = TexelPicks::sample(source.width, source.height);
    const CodePlanes sample = picks.from(source);
    const CodePlanes bc7 = through_bc7_set(model_, sample);
    const encoder::Visibility visibility(material, mip_);
    const std::vector<bool> measured = encoder::measured_channels(material, model_);
    for (int m = 0; m < model_.maps.count; ++m) {
      for (int c = model_.first_channel(m); c < model_.first_channel(m + 1); ++c) {
        if (!measured[c]) continue;
        bc7_errors_[m].add(
            compare_planes(sample.channels[c], bc7.channels[c], sample.width,
                           picks.from(visibility.mask(static_cast<Role>(model_.channels[c].role)))));
      }
    }
  }

  void find_worst_region(const RegionFinder& finder, const CodePlanes& weft) {
    const WorstRegions worst = finder.worst(weft);
    if (worst.of_all_maps.empty()) {
      map_ = cover_map(model_);
      region_ = finder.busiest({});
      return;
    }
    const auto map = std::ranges::min_element(worst.of_each_map, {}, [](const Regions& regions) {
      return regions.empty() ? HUGE_VAL : regions.front().psnr;
    });
    map_ = static_cast<int>(map - worst.of_each_map.begin());
    region_ = map->front();
  }

  [[nodiscard]] double region_error(int channel) const {
    return compare_row(versions_[0].channels[channel], versions_[1].channels[channel]).squares;
  }

  // The map's alpha is shown by itself if it has most of the error.
  [[nodiscard]] ShownChannels worst_channels() const {
    const ShownChannels main = main_channels(model_, map_);
    const int last = model_.first_channel(map_ + 1) - 1;
    if (std::ranges::count(main, last) > 0) return main;
    double others = 0;
    for (int c = model_.first_channel(map_); c < last; ++c) others += region_error(c);
    return region_error(last) > others ? ShownChannels{last, last, last} : main;
  }

  const container::Model& model_;
  int mip_;
  std::vector<ErrorSums> bc7_errors_;  // For each map.
  int map_ = 0;
  Region region_;
  ContactSheet::Versions versions_;  // These two are of the region.
  std::vector<uint8_t> mapped_;
};

}  // namespace

Review review_material(const Material& material, std::span<const uint8_t> file,
                       std::span<const double> mip_psnr) {
  const encoder::DecodedFile decoded(file);
  const container::Model& model = decoded.model();
  ContactSheet sheet(material, model, 2);
  const MipReview top(material, decoded, 0);
  const auto worst_mip = static_cast<int>(std::ranges::min_element(mip_psnr) - mip_psnr.begin());
  Report figures{{"width", model.width},
                 {"height", model.height},
                 {"shape", model.shape_name},
                 {"bytes", file.size()},
                 {"gpu_bytes", weft_gpu_bytes(model)},
                 {"bcn_bytes", bc7_set_bytes(model)},
                 {"top", top.show(sheet, 0)},
                 {"worst", worst_mip == 0 ? top.show(sheet, 1)
                                          : MipReview(material, decoded, worst_mip).show(sheet, 1)}};
  for (const double decibels : mip_psnr) figures["mip_psnr"].push_back(to_hundredths(decibels));
  for (int m = 0; m < model.maps.count; ++m) {
    figures["maps"].push_back(Report::array(
        {model.maps[m].name, to_hundredths(model.maps[m].psnr), to_hundredths(top.bc7_psnr(m))}));
  }
  return {top.bc7_psnr(), report_line(figures), encode_png(sheet.image())};
}

}  // namespace weft
