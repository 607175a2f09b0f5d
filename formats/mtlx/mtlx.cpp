// Walks upstream from each material to its images.
#include "formats/mtlx/mtlx.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <tuple>

#include "formats/limits.h"
#include "formats/mtlx/ports.h"

namespace weft {
namespace {

using MtlxUse = MtlxTexture::Use;

// What is known of a value from the nodes downstream of it.
struct MtlxDemand {
  std::string_view input{};
  MtlxUse use = MtlxUse::value;
  std::optional<int> channel{};
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// Of a letter such as "g" or "y", or an output such as "outg".
std::optional<int> channel_called(std::string_view name) {
  if (name.starts_with("out")) name.remove_prefix(3);
  const size_t found = name.size() == 1 ? std::string_view("rgbaxyzw").find(name[0]) : std::string_view::npos;
  return found != std::string_view::npos ? std::optional(static_cast<int>(found % 4)) : std::nullopt;
}

bool is_surface_shader(pugi::xml_node node) {
  const std::string_view tag = node.name();
  return tag == "shaderref" || (attribute_of(node, "type") == "surfaceshader" && !is_input_port(node) &&
                                !is_among(tag, {"mix", "dot", "output", "nodedef"}));
}

// Such as "1" and "1.0, 1.0".
bool is_all_of_digit(std::string_view value, char digit) {
  for (size_t start = 0, end = 0; start <= value.size(); start = end + 1) {
    end = std::min(value.find(',', start), value.size());
    const std::string_view number = value.substr(start, end - start);
    const size_t first = number.find_first_not_of(' ');
    if (first == std::string_view::npos || number[first] != digit) return false;
    const std::string_view rest = number.substr(first + 1);
    if (rest.starts_with('0') || rest.find_first_not_of(".0 ") != std::string_view::npos) return false;
  }
  return true;
}

class MtlxTracer {
 public:
  explicit MtlxTracer(MtlxDocument& document) : document_(document) {}

  void add_material(pugi::xml_node node) {
    if (materials_.size() == kMaxInputFiles)
      refuse(document_.where(node),
             fmt::format("takes it past the limit of {} materials; split it up", kMaxInputFiles));
    materials_.emplace_back().name = attribute_of(node, "name");
    visited_.clear();
    // Before version 1.38, a material held its shaders.
    for (const pugi::xml_node shader : node.children("shaderref")) trace_node(shader, "", {});
    trace_node(node, "", {});
  }

  [[nodiscard]] bool has_reached(pugi::xml_node shader) const { return reached_shaders_.contains(shader); }
  std::vector<MtlxMaterial> finish() && { return std::move(materials_); }

 private:
  // A fault ends only its own branch, so that the material's other images are still known.
  void trace_port(pugi::xml_node port, MtlxDemand demand) {
    if (++steps_ > kMaxGraphSteps)
      refuse(document_.where(port), "its graphs are too large to follow; split the file up");
    if (const std::optional<int> channel = channel_called(attribute_of(port, "channels")))
      demand.channel = channel;
    const size_t depth = path_.size();
    try {
      if (std::ranges::count(path_, port) > 0) refuse(document_.where(port), "is connected in a loop");
      if (depth == kMaxGraphDepth)
        refuse(document_.where(port),
               fmt::format("lies deeper than the limit of {} connections", kMaxGraphDepth));
      if (!visited_.emplace(port, demand.input, demand.use, demand.channel).second) return;
      path_.push_back(port);
      const MtlxLink link = link_of(document_, port);
      if (link.port) trace_port(link.port, demand);
      if (link.node) trace_node(link.node, link.output, demand);
    } catch (const std::runtime_error& error) {
      if (steps_ > kMaxGraphSteps) throw;
      if (materials_.back().error.empty()) materials_.back().error = error.what();
    }
    path_.resize(depth);
  }

  void trace_node(pugi::xml_node node, std::string_view output, MtlxDemand demand) {
    if (is_surface_shader(node)) reached_shaders_.insert(node);
    if (const std::optional<int> channel = channel_called(output)) demand.channel = channel;
    for (const pugi::xml_node port : node) {
      if (!is_input_port(port)) continue;
      if (attribute_of(port, "type") == "filename") {
        add_texture(node, port, demand);
      } else {
        trace_port(port, demand_on(node, attribute_of(port, "name"), demand));
      }
    }
  }

  MtlxDemand demand_on(pugi::xml_node node, std::string_view input, MtlxDemand demand) {
    const std::string_view tag = node.name();
    if (is_surface_shader(node)) return {input};
    if (input == "mix" || input == "mask") return {demand.input, MtlxUse::blend};
    if (tag == "displacement" && input == "displacement") return {demand.input, MtlxUse::height};
    if (is_among(input, {"texcoord", "st", "scale", "amount", "which", "low", "high", "value1", "value2"}))
      return {demand.input, MtlxUse::control};
    if (tag == "normalmap" && input == "in") return {demand.input, MtlxUse::normals};
    if ((tag == "heighttonormal" && input == "in") || (tag == "bump" && input == "height"))
      return {demand.input, MtlxUse::height, {}};
    if (tag == "extract") {
      const std::string_view index = input_value(document_, node, "index");
      demand.channel = index.empty() ? 0 : std::clamp(index[0] - '0', 0, 3);
    } else if (tag == "swizzle") {
      demand.channel = channel_called(input_value(document_, node, "channels"));
    } else if (tag.starts_with("combine")) {
      demand.channel.reset();
    }
    const bool inverts =
        (tag == "invert" && input == "in") ||
        (tag == "subtract" && input == "in2" && is_all_of_digit(input_value(document_, node, "in1"), '1'));
    if (inverts && (demand.use == MtlxUse::value || demand.use == MtlxUse::inverted))
      demand.use = demand.use == MtlxUse::value ? MtlxUse::inverted : MtlxUse::value;
    return demand;
  }

  void add_texture(pugi::xml_node node, pugi::xml_node port, const MtlxDemand& demand) {
    ++steps_;
    const pugi::xml_node valued = value_port(document_, port);
    if (attribute_of(valued, "value").empty()) return;
    const std::string_view type = attribute_of(node, "type");
    MtlxTexture texture;
    texture.where = document_.where(valued);
    texture.file_name = file_name_at(document_, valued);
    texture.input = demand.input;
    texture.use = std::string_view(node.name()).ends_with("normalmap") ? MtlxUse::normals : demand.use;
    texture.channel = type == "float" ? 0 : demand.channel;
    if (type.starts_with("color") || type == "multioutput")
      texture.color_space = inherited_attribute(port.attribute("colorspace") ? port : valued, "colorspace");
    const bool usd = std::string_view(node.name()) == "UsdUVTexture";
    texture.wrap = {wrap_at(node, usd ? "wrapS" : "uaddressmode"),
                    wrap_at(node, usd ? "wrapT" : "vaddressmode")};
    texture.nearest = input_value(document_, node, "filtertype") == "closest";
    texture.placement = placement_of(node);
    materials_.back().textures.push_back(std::move(texture));
  }

  // Mirroring never puts opposite edges side by side either.
  std::optional<Wrap> wrap_at(pugi::xml_node image, std::string_view input) {
    const std::string_view mode = input_value(document_, image, input);
    if (is_among(mode, {"clamp", "constant", "black", "mirror"})) return Wrap::clamp;
    return mode == "periodic" ? std::optional(Wrap::repeat) : std::nullopt;
  }

  std::string placement_of(pugi::xml_node image) {
    std::string placement;
    for (const char* input : {"uvtiling", "uvoffset"}) {
      const std::string_view value = input_value(document_, image, input);
      if (value.empty() || is_all_of_digit(value, input == std::string_view("uvtiling") ? '1' : '0'))
        continue;
      placement += fmt::format("{}={};", input, value);
    }
    const pugi::xml_node coordinates = value_port(document_, document_.find(image, "texcoord"));
    const pugi::xml_node source = coordinates ? link_of(document_, coordinates).node : pugi::xml_node();
    if (std::string_view(source.name()) == "texcoord") {
      const std::string_view index = input_value(document_, source, "index");
      return index.empty() || index == "0" ? placement : placement + std::string(index);
    }
    // Each image often has a node of its own for the same transform.
    for (const pugi::xml_node port : source) placement += attribute_of(port, "value");
    return placement;
  }

  MtlxDocument& document_;
  std::vector<MtlxMaterial> materials_;
  std::vector<pugi::xml_node> path_;
  std::set<std::tuple<pugi::xml_node, std::string_view, MtlxUse, std::optional<int>>> visited_;
  std::set<pugi::xml_node> reached_shaders_;
  size_t steps_ = 0;
};

// Those at the top level, and in its graphs that implement no definition.
std::vector<pugi::xml_node> mtlx_nodes(pugi::xml_node root) {
  std::set<std::string_view> implementations;
  for (const pugi::xml_node child : root.children("implementation"))
    implementations.insert(attribute_of(child, "nodegraph"));
  std::vector<pugi::xml_node> nodes;
  for (const pugi::xml_node child : root) {
    if (std::string_view(child.name()) != "nodegraph") {
      nodes.push_back(child);
    } else if (!child.attribute("nodedef") && !implementations.contains(attribute_of(child, "name"))) {
      nodes.insert(nodes.end(), child.begin(), child.end());
    }
  }
  return nodes;
}

}  // namespace

std::vector<MtlxMaterial> parse_mtlx(const MtlxFile& file, const MtlxIncluder& include, Notes& notes) {
  MtlxDocument document(file, include, notes);
  const std::vector<pugi::xml_node> nodes = mtlx_nodes(document.root());
  MtlxTracer tracer(document);
  for (const pugi::xml_node node : nodes) {
    if (is_among(node.name(), {"surfacematerial", "material"})) tracer.add_material(node);
  }
  for (const pugi::xml_node node : nodes) {
    if (is_surface_shader(node) && !tracer.has_reached(node)) tracer.add_material(node);
  }
  return std::move(tracer).finish();
}

}  // namespace weft
