// The values and connections of MaterialX's inputs and outputs. Errors are std::runtime_error.
#pragma once

#include "formats/mtlx/document.h"

namespace weft {

[[nodiscard]] inline std::string_view attribute_of(pugi::xml_node element, const char* name) {
  return element.attribute(name).value();
}

// An input, under any of the names that versions of MaterialX have had for one.
[[nodiscard]] bool is_input_port(pugi::xml_node element);

// What a port is connected to: a node's output, another port, or nothing.
struct MtlxLink {
  pugi::xml_node node{};
  std::string_view output{};
  pugi::xml_node port{};
};

[[nodiscard]] MtlxLink link_of(MtlxDocument& document, pugi::xml_node port);

// The port that has this one's value: itself, or the one that it stands for. Null if `port` is.
[[nodiscard]] pugi::xml_node value_port(MtlxDocument& document, pugi::xml_node port);
// The value of a node's input, or empty.
[[nodiscard]] std::string_view input_value(MtlxDocument& document, pugi::xml_node node,
                                           std::string_view input);

// The attribute of the element, or of the nearest one around it that has it.
[[nodiscard]] std::string_view inherited_attribute(pugi::xml_node element, const char* name);

// A port's value as a path from the first file's folder, with its prefix and its [tokens].
[[nodiscard]] std::string file_name_at(MtlxDocument& document, pugi::xml_node port);

}  // namespace weft
