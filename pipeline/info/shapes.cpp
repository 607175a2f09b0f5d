#include "pipeline/info/shapes.h"

#include <fmt/format.h>

#include "encoder/plan/ladder.h"
#include "formats/container/weights.h"

namespace weft {
namespace {

// Shapes are listed for a material with this many channels,
constexpr int kTypicalChannels = 9;
// and tiled ones with the planes of about 5 bpp.
constexpr int kTypicalPlanes = 8;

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

}  // namespace

double latent_bpp(const container::Shape& shape) {
  return shape.fine.bytes() / 2.0 + shape.coarse.bytes() / 8.0;
}

std::string shape_text(const container::Shape& shape, int outputs) {
  return fmt::format("fine {}, coarse {}, synthesis {}, hidden {}; {} multiply-adds a texel",
                     fields_text(shape.fine), fields_text(shape.coarse), shape.synthesis,
                     fmt::join(shape.hidden.begin(), shape.hidden.end(), ","), shape.multiply_adds(outputs));
}

Report shape_report(std::string_view name, const container::Shape& shape, int outputs) {
  return {{"name", name},
          {"format_version", shape.tiled ? 2 : 1},
          {"family", shape.uniform() ? "uniform" : "cell"},
          {"fine", fields_text(shape.fine)},
          {"coarse", fields_text(shape.coarse)},
          {"synthesis", shape.synthesis},
          {"hidden", std::vector(shape.hidden.begin(), shape.hidden.end())},
          {"latent_bpp", latent_bpp(shape)},
          {"weight_bytes", container::weight_layout(shape, outputs).size},
          {"multiply_adds", shape.multiply_adds(outputs)}};
}

std::string shapes_text() {
  std::string text = fmt::format(
      "Format 2. A shape serves any budget with one shader. Costs are for {} channels and {} planes:\n",
      kTypicalChannels, kTypicalPlanes);
  for (const encoder::NamedShape& named : encoder::tiled_shapes()) {
    text += fmt::format("{:<12}{}\n{:<12}{}\n", named.name, named.use, "",
                        shape_text(named.shape.with_planes(kTypicalPlanes), kTypicalChannels));
  }
  text += fmt::format("\nFormat 1. A shape has one size. Latents and weights, for {} channels:\n",
                      kTypicalChannels);
  for (const encoder::NamedShape& named : encoder::ladder()) {
    text += fmt::format("{:<14}{:>7.3f} bpp + {:>6} bytes: {}\n", named.name, latent_bpp(named.shape),
                        container::weight_layout(named.shape, kTypicalChannels).size,
                        shape_text(named.shape, kTypicalChannels));
  }
  return text;
}

std::string shapes_json() {
  Report shapes = Report::array();
  for (const encoder::NamedShape& named : encoder::tiled_shapes()) {
    shapes.push_back(shape_report(named.name, named.shape.with_planes(kTypicalPlanes), kTypicalChannels));
    shapes.back()["use"] = named.use;
  }
  for (const encoder::NamedShape& named : encoder::ladder())
    shapes.push_back(shape_report(named.name, named.shape, kTypicalChannels));
  return report_line({{"channels", kTypicalChannels}, {"shapes", shapes}});
}

}  // namespace weft
