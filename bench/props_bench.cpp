// What a model's files give, and cost to sample, over the texels of mip 0 that its meshes use.
#include <fmt/core.h>

#include <map>

#include "bench/program.h"
#include "codes/mip_quality.h"
#include "formats/container/tile_costs.h"
#include "import/gltf/mapped_texels.h"
#include "pipeline/json_report.h"
#include "pipeline/weft_file.h"
#include "platform/folders.h"

namespace weft::bench {
namespace {

// How many of the used texels take each number of multiply-adds.
std::map<int, double> texels_by_cost(const container::Model& model, const std::vector<uint8_t>& used) {
  const container::Tier& tier = model.tiers[0];
  const auto all = static_cast<double>(std::count(used.begin(), used.end(), 1));
  if (!tier.has_network()) return {{0, all}};
  if (!model.shape.tiled) return {{model.shape.multiply_adds(model.outputs()), all}};
  const container::TierLayout layout = tier_layout(model, tier);
  const container::ClassTable table = class_table(model, tier);
  std::map<int, double> by_planes;
  for (int y = 0; y < model.height; ++y) {
    for (int x = 0; x < model.width; ++x) {
      if (used[static_cast<size_t>(y) * model.width + x] != 0)
        ++by_planes[cell_planes(layout, table, x / container::kCellSide, y / container::kCellSide)];
    }
  }
  std::map<int, double> by_cost;
  for (const auto& [planes, texels] : by_planes)
    by_cost[model.shape.with_planes(planes).multiply_adds(model.outputs())] += texels;
  return by_cost;
}

void require_same_layout(const Material& material, const container::Model& model, const std::string& file) {
  const auto same_channels = [](const Map& map, const container::StoredMap& stored) {
    return std::ssize(map.channels) == stored.channels;
  };
  if (material.width != model.width || material.height != model.height ||
      !std::equal(material.maps.begin(), material.maps.end(), model.maps.begin(), model.maps.end(),
                  same_channels))
    refuse(file, "has another size or other maps than the model's " + material.name);
}

Report measure(const MaterialSource& source, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / (safe_file_name(source.name) + ".weft");
  const WeftFile file(path);
  std::vector<std::string> warnings;
  Material material = load_material(source, warnings);
  require_same_layout(material, file.model(), path.string());
  const size_t texels = static_cast<size_t>(material.width) * material.height;

  material.mapped.clear();
  const double psnr = encoder::measure_mip(material, file.decoded(), 0).psnr;
  // No margin, and only the mip that is measured.
  material.mapped = {source.mapping ? touched_texels(*source.mapping, material)
                                    : std::vector<uint8_t>(texels, 1)};
  const double used_psnr = encoder::measure_mip(material, file.decoded(), 0).psnr;

  const std::map<int, double> costs = texels_by_cost(file.model(), material.mapped[0]);
  double used = 0;
  double work = 0;
  for (const auto& [cost, count] : costs) {
    used += count;
    work += cost * count;
  }
  const auto rounded = [](double value, double steps) { return std::round(value * steps) / steps; };
  return {{"name", source.name},
          {"format_version", file.model().format_version},
          {"shape", file.model().shape_name},
          {"bpp", rounded(8.0 * static_cast<double>(file.bytes().size()) / static_cast<double>(texels), 100)},
          {"used_share", rounded(used / static_cast<double>(texels), 1000)},
          {"psnr", rounded(psnr, 100)},
          {"used_psnr", rounded(used_psnr, 100)},
          {"mean_multiply_adds", std::lround(work / used)},
          {"most_multiply_adds", costs.rbegin()->first}};
}

void run(const std::vector<std::string>& arguments) {
  InputOptions options;
  options.discard_unmapped = true;
  const Input input = resolve_input({arguments[0]}, options);
  for (const std::string& warning : input.warnings) fmt::print(stderr, "warning: {}\n", warning);
  for (const MaterialSource& source : input.materials)
    fmt::print("{}", report_line(measure(source, arguments[1])));
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 2, "MODEL FOLDER", weft::bench::run);
}
