#include "quality/visibility.h"

namespace weft::encoder {
namespace {

int neighbour(int at, int side, Wrap wrap) {
  return wrap == Wrap::repeat ? (at + side) % side : std::clamp(at, 0, side - 1);
}

}  // namespace

Visibility::Visibility(const Material& material, int mip) : width_(mip_side(material.width, mip)) {
  if (!material.mapped.empty()) mapped_ = material.mapped[mip];
  if (!material.discard_hidden) return;
  for (const Map& map : material.maps) {
    const auto opacity = std::find_if(map.channels.begin(), map.channels.end(),
                                      [](const Channel& channel) { return channel.role == Role::opacity; });
    if (opacity == map.channels.end()) continue;
    const Image& level = map.levels[mip];
    const auto channel = static_cast<int>(opacity - map.channels.begin());
    visible_.resize(static_cast<size_t>(width_) * level.height());
    for (int y = 0; y < level.height(); ++y) {
      for (int x = 0; x < width_; ++x) {
        const float alpha = level.at(x, y, channel);
        if (alpha <= 0 || alpha < map.alpha_cutoff.value_or(0)) continue;
        for (int i = 0; i < 9; ++i) {
          const size_t row = neighbour(y + i / 3 - 1, level.height(), material.wrap[1]);
          visible_[row * width_ + neighbour(x + i % 3 - 1, width_, material.wrap[0])] = 1;
        }
      }
    }
    for (size_t i = 0; i < mapped_.size(); ++i) visible_[i] = mapped_[i] != 0 ? visible_[i] : 0;
    return;
  }
}

}  // namespace weft::encoder
