#include "material/mips.h"

#include <tbb/parallel_for.h>

#include "material/coverage.h"
#include "material/resample.h"
#include "material/roles.h"

namespace weft {
namespace {

ChannelView find_opacity(const Material& material) {
  for (const Map& map : material.maps) {
    const std::vector<int> opacity = channels_with(map.channels, Role::opacity);
    if (!opacity.empty()) return {&map.levels.front(), opacity.front()};
  }
  return {};
}

void fill_below(Map& map, size_t supplied, size_t count, ChannelView opacity) {
  const Image& top = map.levels[supplied];
  std::vector<Image> mips = filter_mips(top, map.channels, static_cast<int>(count), opacity);
  if (map.alpha_cutoff) {
    for (const int channel : channels_with(map.channels, Role::opacity)) {
      const double target = coverage(top, channel, *map.alpha_cutoff);
      for (Image& mip : mips) keep_coverage(mip, channel, *map.alpha_cutoff, target);
    }
  }
  for (size_t i = 0; i < count; ++i) map.levels[supplied + 1 + i] = std::move(mips[i]);
}

}  // namespace

void build_mips(Material& material) {
  for (Map& map : material.maps) map.levels.resize(mip_count(material.width, material.height));
  const ChannelView opacity = find_opacity(material);
  tbb::parallel_for(size_t{0}, material.maps.size(), [&](size_t index) {
    Map& map = material.maps[index];
    for (size_t supplied = 0, next = 1; supplied < map.levels.size(); supplied = next++) {
      while (next < map.levels.size() && map.levels[next].width() == 0) ++next;
      fill_below(map, supplied, next - supplied - 1, supplied == 0 ? opacity : ChannelView{});
    }
  });
}

}  // namespace weft
