#include "pipeline/codegen/pack.h"

#include <fmt/format.h>

#include <set>

#include "codegen/codegen.h"
#include "formats/container/blended.h"
#include "formats/container/reader.h"
#include "pipeline/json_report.h"
#include "pipeline/output_kinds.h"
#include "pipeline/weft_file.h"
#include "platform/outputs.h"

namespace weft {

std::vector<container::Layout> parse_layouts(const std::vector<std::string>& words) {
  std::set<container::Layout> layouts;
  for (const std::string& word : words) {
    if (const std::optional<container::Layout> named = container::layout_named(word)) {
      layouts.insert(*named);
    } else if (word == "all") {
      for (int layout = 0; layout < weft_device::kLayouts; ++layout)
        layouts.insert(static_cast<container::Layout>(layout));
    } else if (const auto used = codegen::layouts_for(word); !used.empty()) {
      layouts.insert(used.begin(), used.end());
    } else if (word != "none") {
      throw std::invalid_argument(
          fmt::format("there is no layout named {}; give {}, an architecture such as sm_89, all or none",
                      word, fmt::join(container::kLayoutNames, ", ")));
    }
  }
  return {layouts.begin(), layouts.end()};
}

std::vector<uint8_t> with_layouts(container::Bytes file, const std::vector<container::Layout>& layouts) {
  container::Model model;
  if (const container::Result result = read_model(file, model); !result.ok())
    throw std::runtime_error(result.reason.data());
  std::vector<uint8_t> weights(unblended_bytes(model));
  unblend(model, weights.data());
  container::Sections after;
  after.format_version = model.format_version;
  for (const container::Section& section : container::list_sections(file)) {
    if (section.tag != container::kShuffledTag) after.push(section);
  }
  if (after.count + model.weight_sets.count * std::ssize(layouts) > container::kMaxSections)
    throw std::runtime_error("it would have more than 128 sections; store fewer layouts");
  const weft_device::NetworkRuns network = device_source(model).network;
  std::vector<std::vector<uint8_t>> copies;
  for (const container::Layout layout : layouts) {
    for (int set = 0; set < model.weight_sets.count; ++set) {
      std::vector<uint8_t>& copy = copies.emplace_back(shuffled_size(network, layout));
      shuffle(network, layout, model.weight_sets[set].data(), copy.data());
      after.push({container::kShuffledTag, container::shuffled_index(layout, set), false, copy});
    }
  }
  return write_sections(after);
}

size_t layout_bytes(const container::Model& model, const std::vector<container::Layout>& layouts) {
  if (layouts.empty() || model.weight_sets.count == 0) return 0;
  const size_t entry = container::header_size(1) - container::header_size(0);
  size_t bytes = 0;
  for (const container::Layout layout : layouts)
    bytes += entry + shuffled_size(container::device_network(model.shape, model.outputs()), layout);
  return container::kAlignment + bytes * model.weight_sets.count;
}

std::vector<std::string_view> stored_layouts(container::Bytes file, const container::Model& model) {
  std::vector<std::string_view> names;
  for (const container::Section& section : container::list_sections(file)) {
    const int layout = section.index / container::kShuffledSets;
    if (section.tag != container::kShuffledTag || layout >= weft_device::kLayouts) continue;
    const std::string_view name = container::kLayoutNames[layout];
    if (!is_shuffle_of(model, static_cast<container::Layout>(layout),
                       section.index % container::kShuffledSets, section.data))
      throw std::runtime_error(
          fmt::format("its {} layout does not match its weights; `weft pack` makes it again", name));
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return names;
}

std::string pack(const std::filesystem::path& input, const std::filesystem::path& output,
                 const std::vector<container::Layout>& layouts, Replace replace, bool json) {
  const WeftFile file(input);
  Outputs outputs({}, replace);
  outputs.check(output, kWeftOutput);
  std::vector<uint8_t> packed;
  try {
    packed = with_layouts(file.bytes(), layouts);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", input.string(), error.what()));
  }
  outputs.stage(output, std::as_bytes(std::span(packed)), kWeftOutput);
  outputs.commit();

  const container::Model& model = file.model();
  const std::vector<std::string_view> names = stored_layouts(packed, model);
  const double bpp = 8.0 * static_cast<double>(packed.size()) / model.width / model.height;
  if (json)
    return report_line({{"file", output}, {"bytes", packed.size()}, {"bpp", bpp}, {"layouts", names}});
  const char* none = model.weight_sets.count == 0 ? "none, as it has no network" : "none";
  return fmt::format("{}: {} bytes, {:.2f} bpp; layouts: {}\n", output.string(), packed.size(), bpp,
                     names.empty() ? none : fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace weft
