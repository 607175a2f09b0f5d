#include "formats/mtlx/ports.h"

#include <fmt/core.h>

#include "formats/limits.h"

namespace weft {
namespace {

constexpr size_t kLongestMtlxPath = 4096;

pugi::xml_node find_named(MtlxDocument& document, pugi::xml_node port, pugi::xml_node scope,
                          std::string_view name, std::string_view kind) {
  const pugi::xml_node found = document.find(scope, name);
  if (!found) refuse(document.where(port), fmt::format("there is no {} called \"{:.60}\"", kind, name));
  return found;
}

std::string_view token_value(MtlxDocument& document, pugi::xml_node port, std::string_view name) {
  for (pugi::xml_node scope = port.parent(); scope.type() == pugi::node_element; scope = scope.parent()) {
    const pugi::xml_node token = document.find(scope, name);
    if (std::string_view(token.name()) == "token") return attribute_of(token, "value");
  }
  return {};
}

}  // namespace

bool is_input_port(pugi::xml_node element) {
  const std::string_view tag = element.name();
  return tag == "input" || tag == "parameter" || tag == "bindinput";
}

MtlxLink link_of(MtlxDocument& document, pugi::xml_node port) {
  const bool of_a_node = std::string_view(port.name()) != "output";
  const pugi::xml_node scope = of_a_node ? port.parent().parent() : port.parent();
  const std::string_view output = attribute_of(port, "output");
  if (const std::string_view name = attribute_of(port, "nodename"); !name.empty())
    return {.node = find_named(document, port, scope, name, "node"), .output = output};
  if (const std::string_view name = attribute_of(port, "nodegraph"); !name.empty()) {
    pugi::xml_node graph = document.find(scope, name);
    if (!graph) graph = find_named(document, port, document.root(), name, "node graph");
    return {.port =
                output.empty() ? graph.child("output") : find_named(document, port, graph, output, "output")};
  }
  if (const std::string_view name = attribute_of(port, "interfacename"); !name.empty())
    return {.port = find_named(document, port, scope, name, "input of its graph")};
  return {.port = output.empty() ? pugi::xml_node()
                                 : find_named(document, port, document.root(), output, "output")};
}

pugi::xml_node value_port(MtlxDocument& document, pugi::xml_node port) {
  for (size_t depth = 0; port; ++depth) {
    if (depth == kMaxGraphDepth) refuse(document.where(port), "is connected in a loop");
    const MtlxLink link = link_of(document, port);
    const bool constant = std::string_view(link.node.name()) == "constant";
    const pugi::xml_node next = constant ? document.find(link.node, "value") : link.port;
    if (!next) break;
    port = next;
  }
  return port;
}

std::string_view input_value(MtlxDocument& document, pugi::xml_node node, std::string_view input) {
  return attribute_of(value_port(document, document.find(node, input)), "value");
}

std::string_view inherited_attribute(pugi::xml_node element, const char* name) {
  while (element && !element.attribute(name)) element = element.parent();
  return attribute_of(element, name);
}

std::string file_name_at(MtlxDocument& document, pugi::xml_node port) {
  std::string name =
      fmt::format("{}{}", inherited_attribute(port, "fileprefix"), attribute_of(port, "value"));
  for (size_t open = name.find('['); name.size() <= kLongestMtlxPath && open != std::string::npos;
       open = name.find('[', open)) {
    const size_t close = name.find(']', open);
    const std::string_view value =
        close == std::string::npos
            ? ""
            : token_value(document, port, std::string_view(name).substr(open + 1, close - open - 1));
    if (!value.empty()) name.replace(open, close + 1 - open, value);
    open += std::max<size_t>(value.size(), 1);
  }
  if (name.size() > kLongestMtlxPath) refuse(document.where(port), "the file's name is too long");
  return (document.folder_of(port) / name).string();
}

}  // namespace weft
