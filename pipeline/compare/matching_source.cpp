#include "pipeline/compare/matching_source.h"

#include <fmt/format.h>

#include <utility>

#include "codes/description.h"
#include "codes/mip_quality.h"
#include "import/gltf/mapped_texels.h"
#include "material/channels.h"
#include "material/memory.h"
#include "material/roles.h"
#include "platform/limits.h"

namespace weft {
namespace {

// Two builds' JPEG readers may differ by a little.
constexpr double kSameTexelsDb = 0.05;

struct SourceMismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require_same(const std::string& what, std::string_view in_source, std::string_view in_file) {
  if (in_source != in_file)
    throw SourceMismatch(fmt::format("{} is {} in the source, but {} in the file", what, in_source, in_file));
}

const MaterialSource& pick_material(const Input& input, const container::Model& model) {
  if (input.materials.size() == 1) return input.materials.front();
  std::vector<std::string> names;
  for (const MaterialSource& source : input.materials) {
    if (source.name == model.name) return source;
    names.push_back(source.name);
  }
  throw SourceMismatch(fmt::format("the file holds {}, and the source's materials are {}",
                                   printable_name(model.name), fmt::join(names, ", ")));
}

void order_maps(Material& material, const container::Model& model) {
  std::vector<Map> ordered;
  for (const container::StoredMap& wanted : model.maps) {
    // A file cuts a long name short.
    const bool cut = wanted.name.size() + 3 >= container::kMaxNameBytes;
    const auto found = std::find_if(material.maps.begin(), material.maps.end(), [&](const Map& map) {
      return cut ? map.name.starts_with(wanted.name) : map.name == wanted.name;
    });
    if (found == material.maps.end())
      throw SourceMismatch(fmt::format("the source has no map named {}", printable_name(wanted.name)));
    ordered.push_back(std::move(*found));
    material.maps.erase(found);
  }
  if (!material.maps.empty())
    throw SourceMismatch(fmt::format("the file has no map named {}", material.maps.front().name));
  material.maps = std::move(ordered);
}

std::string channels_text(const std::vector<Channel>& channels, SampleType type) {
  return fmt::format("{} x {}-bit {}{}", channels.size(), 8 * sample_bytes(type),
                     channels[0].srgb ? "sRGB " : "", describe_roles(channels));
}

std::string range_text(const container::StoredChannel& channel) {
  return channel.min_code == channel.max_code
             ? fmt::format("{:.5g} everywhere", channel.value(channel.min_code))
             : "varying";
}

void check_maps(const Material& material, const WeftFile& file) {
  const container::Model& model = file.model();
  for (int m = 0; m < model.maps.count; ++m) {
    const Map& map = material.maps[m];
    require_same(map.name, channels_text(map.channels, map.levels[0].type()),
                 channels_text(file.channels_of(m), static_cast<SampleType>(model.maps[m].source_type)));
  }
  const container::Model described = encoder::describe(material);
  for (int m = 0; m < model.maps.count; ++m) {
    for (int c = 0, first = model.first_channel(m); c < model.maps[m].channels; ++c) {
      require_same(fmt::format("channel {} of {}", kChannelLetters[c], material.maps[m].name),
                   range_text(described.channels[first + c]), range_text(model.channels[first + c]));
    }
  }
}

// The file records the PSNR of each map against the texels that it was made from.
std::optional<std::string> changed_texels(const Material& material, const WeftFile& file) {
  const encoder::MipQuality quality = encoder::measure_mip(material, file.decoded(), 0);
  for (int m = 0; m < file.model().maps.count; ++m) {
    const float recorded = file.model().maps[m].psnr;
    if (std::abs(quality.map_psnr[m] - recorded) <= kSameTexelsDb) continue;
    return fmt::format(
        "{} has other texels: the file is {:.2f} dB from them, and was {:.2f} dB from its own source",
        material.maps[m].name, quality.map_psnr[m], recorded);
  }
  return std::nullopt;
}

// A file does not say whether it discarded hidden texels.
bool matches_hidden_or_not(Material& material, const WeftFile& file) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!changed_texels(material, file)) return true;
    material.discard_hidden = !material.discard_hidden;
  }
  return false;
}

// Empty unless the input is a model whose geometry can be read.
std::vector<std::vector<uint8_t>> texels_of_meshes(const Input& input, const MaterialSource& source,
                                                   const Material& material) {
  if (!input.is_model()) return {};
  MaterialSource probe;
  Notes unasked;
  MappingReader(*input.model).discard_unmapped(&source - input.materials.data(), probe, unasked);
  return probe.mapping ? mapped_texels(*probe.mapping, material) : std::vector<std::vector<uint8_t>>();
}

// Nor does it say so of unmapped ones. Those do not count if either the file or the options discard them.
void check_texels(const Input& input, const MaterialSource& source, Material& material,
                  const WeftFile& file) {
  if (matches_hidden_or_not(material, file)) return;
  const std::string change = changed_texels(material, file).value_or("");
  auto asked = std::exchange(material.mapped, {});
  if (asked.empty()) material.mapped = texels_of_meshes(input, source, material);
  if (asked.empty() == material.mapped.empty() || !matches_hidden_or_not(material, file))
    throw SourceMismatch(change);
  if (!asked.empty()) material.mapped = std::move(asked);
}

}  // namespace

Material load_matching_source(const Input& input, const WeftFile& file, const std::filesystem::path& path,
                              std::vector<std::string>& warnings) {
  // Three sets of planes, and every codec's blocks.
  constexpr uint64_t kBytesPerSample = 10;
  const container::Model& model = file.model();
  try {
    const MaterialSource& source = pick_material(input, model);
    if (source.error.empty()) {
      require_same("the size", fmt::format("{}x{}", source.width, source.height),
                   fmt::format("{}x{}", model.width, model.height));
    }
    require_memory(source.load_bytes + kBytesPerSample * model.channels.count * model.width * model.height,
                   os::available_memory());
    Material material = load_material(source, warnings);
    order_maps(material, model);
    check_maps(material, file);
    check_texels(input, source, material, file);
    return material;
  } catch (const SourceMismatch& mismatch) {
    throw std::runtime_error(fmt::format(
        "{}: it was not made from this source: {}; give the input and the input options that compress had",
        path.string(), mismatch.what()));
  }
}

}  // namespace weft
