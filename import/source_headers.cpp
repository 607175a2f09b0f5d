#include "import/source_headers.h"

#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "import/manifest/manifest.h"

namespace weft {
namespace {

void probe_levels(MapSource& source, const HeaderReader& read_header, Notes& notes) {
  for (LevelSource& level : source.levels) {
    if (level.info.width == 0) level.info = read_header(level.image);
    if (!level.info.ignored.empty())
      notes.guess(NoteCode::ignored_image_data, level.image.label(), level.info.ignored);
  }
}

void check_handmade_mips(const MaterialSource& material, const MapSource& source) {
  for (size_t i = 1; i < source.levels.size(); ++i) {
    const LevelSource& level = source.levels[i];
    const int count = mip_count(material.width, material.height);
    if (level.mip >= count) {
      refuse(level.image.label(), fmt::format("is given as mip {}, but the last mip of {}x{} is {}",
                                              level.mip, material.width, material.height, count - 1));
    }
    if (level.mip == source.levels[i - 1].mip) {
      refuse(level.image.label(), fmt::format("is mip {} of {}, and so is {}; remove one", level.mip,
                                              source.map.name, source.levels[i - 1].image.label()));
    }
    const int width = mip_side(material.width, level.mip);
    const int height = mip_side(material.height, level.mip);
    if (level.info.width != width || level.info.height != height) {
      refuse(level.image.label(), fmt::format("is {}x{}, but mip {} of this material is {}x{}; resize it",
                                              level.info.width, level.info.height, level.mip, width, height));
    }
  }
}

int estimate_channels(const MapSource& source) {
  const LevelSource& top = source.levels.front();
  if (!top.swizzle.empty()) return static_cast<int>(top.swizzle.size());
  const std::vector<Channel>& channels = source.map.channels;
  const bool packed = channels[0].role != channels[1].role || channels[0].role == Role::normal;
  return packed ? std::max(3, top.info.channels) : top.info.channels;
}

void estimate(MaterialSource& material) {
  const uint64_t texels = uint64_t{1} * material.width * material.height;
  std::vector<uint64_t> scratch;
  // Its masks, and what they are drawn on.
  if (material.mapping) material.load_bytes += 4 * texels;
  for (const MapSource& source : material.maps) {
    const ImageInfo& info = source.levels.front().info;
    const int channels = estimate_channels(source);
    const uint64_t stored = uint64_t{1} * info.width * info.height * info.channels * sample_bytes(info.type);
    material.channel_estimate += channels;
    const uint64_t with_mips = texels * channels * sample_bytes(info.type) * 4 / 3;
    material.load_bytes += std::max(with_mips, stored) * (material.conventions.packing.empty() ? 1 : 2);
    // A reader holds the file and up to two more copies; the mip filter holds mips 1 and 2 as floats.
    scratch.push_back(std::max(3 * stored, texels * (channels + 1) * sizeof(float) * 5 / 16));
  }
  std::sort(scratch.begin(), scratch.end(), std::greater());
  scratch.resize(std::min(scratch.size(),
                          tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
  material.load_bytes = std::accumulate(scratch.begin(), scratch.end(), material.load_bytes);
}

void read_and_check(MaterialSource& material, const HeaderReader& read_header, Notes& notes) {
  int width = 1;
  int height = 1;
  for (MapSource& source : material.maps) {
    probe_levels(source, read_header, notes);
    width = std::max(width, source.levels.front().info.width);
    height = std::max(height, source.levels.front().info.height);
  }
  if (material.width == 0) material.width = width;
  if (material.height == 0) material.height = height;
  for (const MapSource& source : material.maps) check_handmade_mips(material, source);
  place_manifest_channels(material);
  estimate(material);
}

}  // namespace

void read_headers(MaterialSource& material, const HeaderReader& read_header, Notes& notes) {
  try {
    if (material.error.empty()) read_and_check(material, read_header, notes);
  } catch (const std::runtime_error& error) {
    material.error = error.what();
  }
  material.width = std::max(material.width, 1);
  material.height = std::max(material.height, 1);
}

}  // namespace weft
