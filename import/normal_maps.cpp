#include "import/normal_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "import/channel_choice.h"
#include "material/channels.h"
#include "material/normals.h"
#include "material/roles.h"

namespace weft {
namespace {

// No tangent-space normal points into the surface. The margin below one half is for JPEG's noise.
constexpr float kLeastTangentZ = 0.25F;

template <class Predicate>
bool holds_in_all_levels(const Map& map, Predicate holds) {
  return std::all_of(map.levels.begin(), map.levels.end(),
                     [&](const Image& level) { return every_texel(level, holds); });
}

bool is_unit_vector(const float* texel, std::span<const int> normal) {
  const std::array<double, 3> v = stored_normal(texel, normal);
  return std::abs(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] - 1) < 0.04;
}

void rescale_signed_normals(Map& map, std::span<const int> normal, std::string_view subject, Notes& notes) {
  // Lossy compression can take a 0 to 1 map a little below zero.
  const auto is_unsigned = [&](const float* texel) {
    return std::all_of(normal.begin(), normal.end(), [&](int c) { return texel[c] > -0.2F; });
  };
  if (map.levels.front().type() != SampleType::f32 || holds_in_all_levels(map, is_unsigned)) return;
  notes.warn(NoteCode::signed_normals, subject, "holds normals as -1 to 1; they are stored as 0 to 1");
  for (Image& level : map.levels) {
    change_each_texel(level, [&](float* texel) {
      for (const int c : normal) texel[c] = (texel[c] + 1) / 2;
    });
  }
}

void rebuild_z(Map& map, std::span<const int> normal, std::string_view subject, Notes& notes) {
  const int z = normal[2];
  const bool may_point_away = !holds_in_all_levels(map, [&](const float* texel) {
    return texel[z] == 0;
  }) && holds_in_all_levels(map, [&](const float* texel) { return is_unit_vector(texel, normal); });
  if (may_point_away) {
    notes.warn(NoteCode::inward_normals, subject,
               "all of its normals point into the surface, so Z is rebuilt from X and Y; if they are in "
               "object space, name it ObjectSpaceNormal");
  } else {
    notes.decide(subject, "holds only X and Y of its normals, so Z is rebuilt from them");
  }
  if (map.channels.size() == 3) map.channels.pop_back();
  for (Image& level : map.levels) {
    if (map.channels.size() == 2) {
      level = swizzle(std::move(level), "RG");
    } else {
      change_each_texel(level, [&](float* texel) {
        texel[z] = static_cast<float>((stored_normal(texel, normal.first(2))[2] + 1) / 2);
      });
    }
  }
}

void settle_tangent_z(Map& map, std::span<const int> normal, std::string_view subject, Notes& notes) {
  const int z = normal[2];
  if (holds_in_all_levels(map, [&](const float* texel) { return texel[z] < kLeastTangentZ; })) {
    rebuild_z(map, normal, subject, notes);
  } else if (holds_in_all_levels(map, [&](const float* texel) { return texel[z] == 1; }) &&
             !holds_in_all_levels(
                 map, [&](const float* texel) { return stored_normal(texel, normal.first(2))[2] > 0.99; })) {
    notes.decide(subject, "holds only X and Y of its normals; its B stays white");
    map.channels[z].role = Role::unused;
  }
}

// Bakers leave a few normals that point into the surface, and a closed object has about half.
void weigh_inward_normals(Map& map, std::span<const int> normal, Notes& notes) {
  size_t texels = 0;
  size_t inward = 0;
  size_t units = 0;
  for_each_texel(map.levels.front(), [&](const float* texel) {
    if (texel[0] == 0 && texel[1] == 0 && texel[2] == 0) return;  // An atlas's background.
    ++texels;
    inward += texel[2] < 0.5F ? 1 : 0;
    units += is_unit_vector(texel, normal) ? 1 : 0;
  });
  const bool few = inward <= texels / 8;
  if (few && map.block_format.empty()) {
    map.block_format = "BC5";
    notes.decide(
        map.name,
        "few of its normals point into the surface, so it is in tangent space and transcodes to BC5");
  } else if (!few && (units > texels / 2 || map.block_format == "BC5")) {
    notes.warn(NoteCode::inward_normals, map.name,
               fmt::format("{}% of its normals point into the surface, which BC5 cannot hold; if "
                           "they are in object space, name it ObjectSpaceNormal",
                           100 * inward / texels));
  }
}

}  // namespace

bool looks_like_normals(const Image& image) {
  if (image.channels() < 3 || is_grey_or_tinted(image)) return false;
  constexpr int kXyz[] = {0, 1, 2};
  size_t alike = 0;
  for_each_texel(image, [&](const float* texel) {
    // Painted and filtered maps are seldom normalised.
    const std::array<double, 3> v = stored_normal(texel, kXyz);
    alike += v[2] > 0.3 && std::abs(std::hypot(v[0], v[1], v[2]) - 1) < 0.25 ? 1 : 0;
  });
  return alike > size_t{1} * image.width() * image.height() / 2;
}

void tidy_normals(Map& map, std::string_view subject, Notes& notes) {
  const std::vector<int> normal = channels_with(map.channels, Role::normal);
  if (forms_normal(normal)) rescale_signed_normals(map, normal, subject, notes);
  if (normal.size() == 3 && map.normal_convention != NormalConvention::none)
    settle_tangent_z(map, normal, subject, notes);
}

void settle_normal_blocks(Map& map, Notes& notes) {
  const std::vector<int> normal = channels_with(map.channels, Role::normal);
  if (normal.size() != 3 || map.channels.size() != 3) return;
  const bool looks_tangent = value_ranges(map.levels)[2].low >= kLeastTangentZ;
  if (map.normal_convention != NormalConvention::none) {
    if (!looks_tangent) weigh_inward_normals(map, normal, notes);
  } else if (looks_tangent && map.block_format.empty()) {
    map.block_format = "BC7";
  }
}

}  // namespace weft
