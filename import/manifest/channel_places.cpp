// What a manifest says about channels that only its images' headers can check.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "import/manifest/manifest.h"

namespace weft {
namespace {

constexpr int kManifestChannels = 16;

int declared_channels(const MapSource& source) {
  const LevelSource& top = source.levels.front();
  return top.swizzle.empty() ? top.info.channels : static_cast<int>(top.swizzle.size());
}

// The map that has each of a set's channels.
class ChannelTable {
 public:
  [[nodiscard]] const MapSource* owner_within(int first, int count) const {
    const auto found = owners_.lower_bound(first);
    return found != owners_.end() && found->first < first + count ? found->second : nullptr;
  }

  void claim(const MapSource& source, int first) {
    for (int c = 0; c < declared_channels(source); ++c) owners_[first + c] = &source;
  }

 private:
  std::map<int, const MapSource*> owners_;
};

void claim_stated_channels(const MapSource& source, int first, ChannelTable& table) {
  const int count = declared_channels(source);
  const std::string where = source.entry.where + ".firstChannel";
  if (first + count > kManifestChannels) {
    refuse(where, fmt::format("expected at most {}, so that its {} channels end by 15, not {}",
                              kManifestChannels - count, count, first));
  }
  if (const MapSource* other = table.owner_within(first, count)) {
    refuse(where, fmt::format("expected free channels, but {} to {} overlap those of {}", first,
                              first + count - 1, other->map.name));
  }
  table.claim(source, first);
}

}  // namespace

void place_manifest_channels(MaterialSource& material) {
  ChannelTable table;
  bool any_stated = false;
  for (const MapSource& source : material.maps) {
    if (source.entry.weight_count != 1 && source.entry.weight_count != declared_channels(source)) {
      refuse(source.entry.where + ".lossFunctionScale",
             fmt::format("expected one number, or {}: one for each channel", declared_channels(source)));
    }
    if (source.entry.first_channel) claim_stated_channels(source, *source.entry.first_channel, table);
    any_stated = any_stated || source.entry.first_channel.has_value();
  }
  if (!any_stated) return;
  for (MapSource& source : material.maps) {
    if (source.entry.first_channel) continue;
    int first = 0;
    while (table.owner_within(first, declared_channels(source)) != nullptr) ++first;
    table.claim(source, first);
    source.entry.first_channel = first;
  }
  std::sort(material.maps.begin(), material.maps.end(), [](const MapSource& a, const MapSource& b) {
    return a.entry.first_channel < b.entry.first_channel;
  });
}

}  // namespace weft
