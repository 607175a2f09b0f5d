#include "pipeline/review/contact_sheet.h"

#include <algorithm>

#include "material/channels.h"

namespace weft {
namespace {

constexpr int kThumbnailSide = 3 * kRegionSide;
constexpr float kBlankGrey = 0.04F;

CodePlanes thumbnail_planes(const Material& material, const container::Model& model) {
  const auto longer_side = [&](int mip) { return std::max(model.mip_width(mip), model.mip_height(mip)); };
  int mip = 0;
  while (longer_side(mip + 1) >= kThumbnailSide) ++mip;
  CodePlanes planes = source_planes(material, model, mip);
  if (longer_side(mip) <= kThumbnailSide) return planes;
  const auto shrunk = [&](int side) { return std::max(1, side * kThumbnailSide / longer_side(mip)); };
  return resized_planes(model, planes, shrunk(planes.width), shrunk(planes.height));
}

int varying_opacity(const container::Model& model) {
  for (int c = 0; c < model.channels.count; ++c) {
    const container::StoredChannel& channel = model.channels[c];
    if (channel.role == WEFT_ROLE_OPACITY && channel.storage != container::Storage::constant) return c;
  }
  return kNoChannel;
}

}  // namespace

ShownChannels main_channels(const container::Model& model, int map) {
  const int first = model.first_channel(map);
  const int count = model.maps[map].channels;
  if (count > 2) return {first, first + 1, first + 2};
  if (count == 2 && model.channels[first + 1].role != WEFT_ROLE_OPACITY)
    return {first, first + 1, kNoChannel};
  return {first, first, first};
}

int cover_map(const container::Model& model) {
  for (int m = 0; m < model.maps.count; ++m) {
    if (model.channels[model.first_channel(m)].role == WEFT_ROLE_COLOR) return m;
  }
  return 0;
}

ContactSheet::ContactSheet(const Material& material, const container::Model& model, int columns)
    : model_(model), image_(kThumbnailSide + columns * kRegionSide, kThumbnailSide, 3, SampleType::u8) {
  for (int c = 0; c < image_.channels(); ++c) fill_channel(image_, c, kBlankGrey);
  const CodePlanes planes = thumbnail_planes(material, model);
  paint(planes, planes, {}, main_channels(model, cover_map(model)), {0, 0, kThumbnailSide});
}

void ContactSheet::add_region(int column, const Versions& versions, TexelMask mapped,
                              const ShownChannels& shown) {
  Square place{kThumbnailSide + column * kRegionSide, 0, kRegionSide};
  for (const CodePlanes& version : versions) {
    paint(version, versions.front(), mapped, shown, place);
    place.y += kRegionSide;
  }
}

void ContactSheet::paint(const CodePlanes& planes, const CodePlanes& source, TexelMask mapped,
                         const ShownChannels& shown, const Square& to) {
  const int across = planes.width;
  const int down = planes.height;
  // A whole number, so that every texel has one size.
  const int zoom = to.side / std::max(across, down);
  const int left = to.x + (to.side - zoom * across) / 2;
  const int top = to.y + (to.side - zoom * down) / 2;
  const int opacity = varying_opacity(model_);
  const bool fades = opacity != kNoChannel && std::ranges::count(shown, opacity) == 0;
  for (int y = 0; y < zoom * down; ++y) {
    for (int x = 0; x < zoom * across; ++x) {
      const size_t texel = static_cast<size_t>(y / zoom) * across + x / zoom;
      if (!mapped.empty() && mapped[texel] == 0) continue;
      const auto share = [&](const CodePlanes& of, int c) {
        return c == kNoChannel ? 0 : static_cast<float>(of.channels[c][texel]) / container::kCodeMax;
      };
      const float cover = fades ? share(source, opacity) : 1;
      for (int c = 0; c < 3; ++c)
        image_.set(left + x, top + y, c, cover * share(planes, shown[c]) + (1 - cover) * kBlankGrey);
    }
  }
}

}  // namespace weft
