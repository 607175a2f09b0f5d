#include "pipeline/info/info.h"

#include <fmt/format.h>

#include "encoder/plan/ladder.h"
#include "formats/container/sections.h"
#include "formats/container/weights.h"
#include "formats/dds/dds_file.h"
#include "material/roles.h"
#include "pipeline/codegen/pack.h"
#include "pipeline/json_report.h"
#include "pipeline/weft_file.h"

namespace weft {
namespace {

using container::Model;

// The ladder is listed for a material with this many channels.
constexpr int kTypicalChannels = 9;

double two_places(double value) { return std::round(value * 100) / 100; }

double bpp_of(const WeftFile& file) {
  return 8.0 * static_cast<double>(file.bytes().size()) / file.model().width / file.model().height;
}

double latent_bpp(const container::Shape& shape) {
  return shape.fine.bytes() / 2.0 + shape.coarse.bytes() / 8.0;
}

std::string_view storage_name(container::Storage storage) {
  return std::array{"constant", "network", "plain"}[static_cast<int>(storage)];
}

std::string_view source_name(container::SourceType type) {
  return std::array{"u8", "u16", "f32"}[static_cast<int>(type)];
}

std::string_view wrap_of(const Model& model, int axis) {
  return wrap_name(model.repeats[axis] ? Wrap::repeat : Wrap::clamp);
}

std::vector<std::string_view> layouts_of(const WeftFile& file, const std::filesystem::path& path) {
  try {
    return stored_layouts(file.bytes(), file.model());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

// Such as "32x2": that many fields of that many bits.
std::string fields_text(const container::GridShape& grid) {
  std::array<int, 9> counts{};
  grid.for_each_field([&](int /*index*/, const container::Field& field) { ++counts[field.slot.bits]; });
  std::vector<std::string> parts;
  for (int bits = 8; bits > 0; --bits) {
    if (counts[bits] > 0) parts.push_back(fmt::format("{}x{}", counts[bits], bits));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, "+"));
}

std::string shape_text(const container::Shape& shape, int outputs) {
  return fmt::format("fine {}, coarse {}, synthesis {}, hidden {}; {} multiply-adds a texel",
                     fields_text(shape.fine), fields_text(shape.coarse), shape.synthesis,
                     fmt::join(shape.hidden.begin(), shape.hidden.end(), ","), shape.multiply_adds(outputs));
}

Report shape_report(std::string_view name, const container::Shape& shape, int outputs) {
  return {{"name", name},
          {"family", shape.uniform() ? "uniform" : "cell"},
          {"fine", fields_text(shape.fine)},
          {"coarse", fields_text(shape.coarse)},
          {"synthesis", shape.synthesis},
          {"hidden", std::vector(shape.hidden.begin(), shape.hidden.end())},
          {"latent_bpp", latent_bpp(shape)},
          {"weight_bytes", container::weight_layout(shape, outputs).size},
          {"multiply_adds", shape.multiply_adds(outputs)}};
}

Report map_report(const WeftFile& file, int index) {
  const Model& model = file.model();
  const container::StoredMap& map = model.maps[index];
  Report channels = Report::array();
  for (int c = 0; c < map.channels; ++c) {
    const container::StoredChannel& channel = model.channels[model.first_channel(index) + c];
    channels.push_back({{"role", role_name(static_cast<Role>(channel.role))},
                        {"srgb", channel.srgb},
                        {"storage", storage_name(channel.storage)},
                        {"min", channel.value(channel.min_code)},
                        {"max", channel.value(channel.max_code)}});
  }
  return {{"name", map.name},
          {"source_type", source_name(map.source_type)},
          {"psnr", two_places(map.psnr)},
          {"normal_convention", normal_convention_name(static_cast<NormalConvention>(map.normal_convention))},
          {"alpha_cutoff", map.alpha_cutoff < 0 ? Report() : Report(map.alpha_cutoff)},
          {"block_format", block_format_name(file.texture_of(index).format)},
          {"kept_bcn_bytes", map.kept_blocks.size()},
          {"channels", channels}};
}

std::string map_text(const WeftFile& file, int index) {
  const container::StoredMap& map = file.model().maps[index];
  const container::StoredChannel* channels = &file.model().channels[file.model().first_channel(index)];
  std::string text =
      fmt::format("  {}: {}, {} x {}", printable_name(map.name), describe_roles(file.channels_of(index)),
                  map.channels, source_name(map.source_type));
  if (channels[0].srgb) text += ", sRGB";
  if (map.normal_convention != 0) {
    text += fmt::format(", {}", normal_convention_name(static_cast<NormalConvention>(map.normal_convention)));
  }
  if (map.alpha_cutoff >= 0) text += fmt::format(", cutoff {}", map.alpha_cutoff);
  for (const container::Storage storage : {container::Storage::constant, container::Storage::plain}) {
    const auto count =
        std::count_if(channels, channels + map.channels, [&](const auto& c) { return c.storage == storage; });
    if (count > 0) text += fmt::format(", {} {}", count, storage_name(storage));
  }
  if (!map.kept_blocks.empty())
    text += fmt::format(", also kept as {}", block_format_name(map.kept_blocks[0]));
  return text + fmt::format(", {:.2f} dB\n", map.psnr);
}

}  // namespace

std::string info_text(const std::filesystem::path& path) {
  const WeftFile file(path);
  const Model& model = file.model();
  std::string text = fmt::format("{}: {}x{}, {} mips, {} channels, wrap {},{}\n", printable_name(model.name),
                                 model.width, model.height, model.mip_count(), model.channels.count,
                                 wrap_of(model, 0), wrap_of(model, 1));
  text += fmt::format("{} bytes, {:.3f} bpp, {:.2f} dB; checksums verified\n", file.bytes().size(),
                      bpp_of(file), model.psnr);
  text += model.weight_sets.count == 0 ? "No network: every channel is plain or constant\n"
                                       : fmt::format("Shape {}: {}\n", printable_name(model.shape_name),
                                                     shape_text(model.shape, model.outputs()));
  if (const std::vector<std::string_view> layouts = layouts_of(file, path); !layouts.empty())
    text += fmt::format("Weight layouts: {}\n", fmt::join(layouts, ", "));
  text += "Maps:\n";
  for (int m = 0; m < model.maps.count; ++m) text += map_text(file, m);
  text += "Sections:\n";
  for (const container::Section& section : file.sections()) {
    text += fmt::format("  {} {:<2} {:>10} bytes", container::tag_name(section.tag).data(), section.index,
                        section.data.size());
    if (section.tag == container::kTierTag && section.index < model.tiers.count) {
      const container::Tier& tier = model.tiers[section.index];
      text += fmt::format("  mips {} to {}{}", tier.first_mip, tier.first_mip + tier.mips - 1,
                          tier.has_network() ? "" : ", plain");
    }
    text += '\n';
  }
  return text;
}

std::string info_json(const std::filesystem::path& path) {
  const WeftFile file(path);
  const Model& model = file.model();
  Report report{
      {"file", path},
      {"name", model.name},
      {"width", model.width},
      {"height", model.height},
      {"mips", model.mip_count()},
      {"channels", model.channels.count},
      {"wrap", Report::array({wrap_of(model, 0), wrap_of(model, 1)})},
      {"bytes", file.bytes().size()},
      {"bpp", bpp_of(file)},
      {"psnr", two_places(model.psnr)},
      {"shape", model.weight_sets.count == 0 ? Report()
                                             : shape_report(model.shape_name, model.shape, model.outputs())}};
  report["layouts"] = layouts_of(file, path);
  for (int m = 0; m < model.maps.count; ++m) report["maps"].push_back(map_report(file, m));
  for (const container::Tier& tier : model.tiers) {
    report["tiers"].push_back({{"first_mip", tier.first_mip},
                               {"mips", tier.mips},
                               {"network", tier.has_network()},
                               {"bytes", tier.data.size()}});
  }
  for (const container::Section& section : file.sections()) {
    report["sections"].push_back({{"tag", container::tag_name(section.tag).data()},
                                  {"index", section.index},
                                  {"offset", section.data.data() - file.bytes().data()},
                                  {"bytes", section.data.size()}});
  }
  return report_line(report);
}

std::string shapes_text() {
  std::string text = fmt::format("Latents and weights, for {} channels:\n", kTypicalChannels);
  for (const encoder::NamedShape& named : encoder::ladder()) {
    text += fmt::format("{:<14}{:>7.3f} bpp + {:>6} bytes: {}\n", named.name, latent_bpp(named.shape),
                        container::weight_layout(named.shape, kTypicalChannels).size,
                        shape_text(named.shape, kTypicalChannels));
  }
  return text;
}

std::string shapes_json() {
  Report shapes = Report::array();
  for (const encoder::NamedShape& named : encoder::ladder())
    shapes.push_back(shape_report(named.name, named.shape, kTypicalChannels));
  return report_line({{"channels", kTypicalChannels}, {"shapes", shapes}});
}

std::string error_json(const std::string& message) { return report_line({{"error", message}}); }

}  // namespace weft
