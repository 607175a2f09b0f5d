#include "formats/onnx/model.h"

#include <fmt/format.h>

namespace weft::onnx {
namespace {

std::string escaped(std::string_view name) {
  constexpr size_t kLongest = 200;
  const std::string_view shown = name.substr(0, kLongest);
  const std::string quoted = fmt::format("{:?}", shown);
  return quoted.substr(1, quoted.size() - 2) + (shown == name ? "" : "...");
}

}  // namespace

std::string quote(std::string_view name) { return '"' + escaped(name) + '"'; }

std::string describe(const Node& node) {
  const std::string kind = escaped(node.domain.empty() ? node.op_type : node.domain + '.' + node.op_type);
  if (!node.name.empty() || node.outputs.empty()) return fmt::format("node {} ({})", quote(node.name), kind);
  return fmt::format("the node that makes {} ({})", quote(node.outputs[0]), kind);
}

}  // namespace weft::onnx
