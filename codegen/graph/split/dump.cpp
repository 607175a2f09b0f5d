// A schedule as text, for --dump-graph.
#include <fmt/format.h>

#include <array>

#include "codegen/graph/split/schedule.h"

namespace weft::codegen::split {
namespace {

std::string steps_text(const std::vector<Step>& steps, int indent);

struct StepText {
  int indent;

  std::string operator()(const Load& load) const { return fmt::format("load from buffer {}", load.buffer); }
  std::string operator()(const Store& store) const { return fmt::format("store to buffer {}", store.buffer); }
  std::string operator()(const Literal& literal) const {
    return literal.values.size() == 1 ? fmt::format("{}", literal.values[0]) : "constant";
  }
  std::string operator()(const IndexValue& /*value*/) const { return "index"; }
  std::string operator()(const Apply& step) const { return std::string(name_of(step.function)); }
  std::string operator()(const Shuffle& /*shuffle*/) const { return "shuffle"; }
  std::string operator()(const Dense& dense) const {
    return fmt::format("dense {} to {}{}", dense.inputs, dense.outputs,
                       dense.biases.empty() ? "" : " + bias");
  }
  std::string operator()(const Contract& product) const {
    return fmt::format("matmul {0}x{1} by {1}x{2}", product.m, product.k, product.n);
  }
  std::string operator()(const Fold& fold) const {
    return fmt::format("reduce each {} by {}", fold.count, name_of(combiner_of(fold.reduction)));
  }
  std::string operator()(const Loop& loop) const {
    return fmt::format("reduce {} turns by {}:{}", extent_text(loop.turns),
                       name_of(combiner_of(loop.reduction)), steps_text(loop.body, indent + 4));
  }
};

// Each line starts with its line break.
std::string steps_text(const std::vector<Step>& steps, int indent) {
  std::string text;
  for (size_t id = 0; id < steps.size(); ++id) {
    const Step& step = steps[id];
    text += fmt::format("\n{:{}}#{:<3} {:<9} = {}", "", indent, id, fmt::format("f32[{}]", step.width),
                        std::visit(StepText{indent}, step.action));
    if (!step.inputs.empty()) text += fmt::format(" of #{}", fmt::join(step.inputs, " #"));
  }
  return text;
}

}  // namespace

std::string dump(const Schedule& schedule) {
  static constexpr std::array kKinds{"input", "output", "constants", "scratch"};
  std::string text;
  for (size_t id = 0; id < schedule.buffers.size(); ++id) {
    const Buffer& buffer = schedule.buffers[id];
    text += fmt::format("buffer {}: {}, {} floats\n", id, kKinds[static_cast<int>(buffer.kind)],
                        extent_text(buffer.size));
  }
  for (size_t id = 0; id < schedule.kernels.size(); ++id) {
    text += fmt::format("kernel {}{}\n", id, schedule.is_function ? ", which is one function" : "");
    for (const Part& part : schedule.kernels[id].parts)
      text += fmt::format("  for each of {} rows:{}\n", extent_text(part.rows), steps_text(part.steps, 4));
  }
  return text;
}

}  // namespace weft::codegen::split
