#include "pipeline/blocks/mip_score.h"

#include <tbb/parallel_for.h>

#include "codes/mip_quality.h"
#include "material/normals.h"
#include "material/roles.h"

namespace weft {

void Score::add(const Score& other) {
  errors.add(other.errors);
  normals += other.normals;
  total_degrees += other.total_degrees;
  worst_degrees = std::max(worst_degrees, other.worst_degrees);
}

MipScorer::MipScorer(const Material& material, const container::Model& model, const CodePlanes& source,
                     int mip)
    : material_(material),
      model_(model),
      source_(source),
      visibility_(material, mip),
      measured_(encoder::measured_channels(material, model)) {}

std::vector<Score> MipScorer::score_maps(const CodePlanes& decoded) const {
  std::vector<Score> scores;
  for (int m = 0; m < model_.maps.count; ++m) {
    Score& score = scores.emplace_back(score_normals(m, decoded));
    for (int c = model_.first_channel(m); c < model_.first_channel(m + 1); ++c) {
      if (!measured_[c]) continue;
      score.errors.add(compare_planes(source_.channels[c], decoded.channels[c], source_.width,
                                      visibility_.mask(static_cast<Role>(model_.channels[c].role))));
    }
  }
  return scores;
}

Score MipScorer::score_normals(int map, const CodePlanes& decoded) const {
  const std::vector<int> parts = channels_with(material_.maps[map].channels, Role::normal);
  if (!forms_normal(parts)) return {};
  const int first = model_.first_channel(map);
  const auto normal = [&](const CodePlanes& planes, size_t texel) {
    std::array<float, container::kMaxMapChannels> values{};
    for (const int c : parts) values[c] = model_.channels[first + c].value(planes.channels[first + c][texel]);
    return stored_normal(values.data(), parts);
  };
  const std::span<const uint8_t> visible = visibility_.mask(Role::normal);
  std::vector<Score> rows(source_.height);
  tbb::parallel_for(size_t{0}, rows.size(), [&](size_t y) {
    for (size_t texel = y * source_.width; texel < (y + 1) * source_.width; ++texel) {
      if (!visible.empty() && visible[texel] == 0) continue;
      const double degrees = degrees_between(normal(source_, texel), normal(decoded, texel));
      ++rows[y].normals;
      rows[y].total_degrees += degrees;
      rows[y].worst_degrees = std::max(rows[y].worst_degrees, degrees);
    }
  });
  Score total;
  for (const Score& row : rows) total.add(row);
  return total;
}

}  // namespace weft
