#include "codegen/network/body.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "codegen/ir/parse.h"
#include "codegen/network/weight_orders.h"

namespace weft::codegen::network {
namespace {

// A longer array would not stay in registers beside the next one.
constexpr int kMostUnrolledLanes = 128;

size_t weights_in(const std::vector<split::Step>& steps) {
  size_t count = 0;
  for (const split::Step& step : steps) {
    if (const auto* layer = std::get_if<split::Dense>(&step.action)) count += layer->weights.size();
    if (const auto* loop = std::get_if<split::Loop>(&step.action)) count += weights_in(loop->body);
  }
  return count;
}

}  // namespace

std::string float_text(float value) {
  if (std::isnan(value)) return "$not_a_number()";
  std::string text = "$infinity()";
  if (std::isfinite(value)) {
    text = fmt::format("{}", std::abs(value));
    text += text.find_first_of(".e") == std::string::npos ? ".0f" : "f";
  }
  return std::signbit(value) ? "(-" + text + ")" : text;
}

Lanes constant_lanes(const std::vector<float>& values) {
  const int width = static_cast<int>(values.size());
  const bool all_equal = std::all_of(values.begin(), values.end(), [&](float x) { return x == values[0]; });
  return {.width = width, .name = all_equal ? float_text(values[0]) : "", .numbers = &values};
}

std::string buffer_name(const split::Schedule& schedule, int buffer) {
  using Kind = split::Buffer::Kind;
  const Kind kind = schedule.buffers[buffer].kind;
  const auto number = std::count_if(schedule.buffers.begin(), schedule.buffers.begin() + buffer,
                                    [&](const split::Buffer& earlier) { return earlier.kind == kind; });
  return fmt::format("{}{}",
                     kind == Kind::input    ? "input"
                     : kind == Kind::output ? "output"
                                            : "scratch",
                     number);
}

size_t weight_count(const split::Schedule& schedule) {
  size_t count = schedule.constants.size();
  for (const split::Kernel& kernel : schedule.kernels) {
    for (const split::Part& part : kernel.parts) count += weights_in(part.steps);
  }
  return count;
}

Body::Body(ir::Module& module, WeightStore& weights, const split::Schedule& whole,
           const NetworkOptions& chosen)
    : schedule(whole), options(chosen), module_(module), weights_(weights) {}

std::string Body::new_name(std::string_view stem) { return fmt::format("{}{}", stem, names_++); }

int Body::array_length(int width) const { return by_waves ? rounded_up(width, kTileSide) : width; }

Lanes Body::new_array(int width, bool is_spread) {
  Lanes lanes{width, new_name("v"), true, is_spread};
  code.line("float {}[{}];", lanes.name, array_length(width));
  return lanes;
}

std::string Body::element(const Lanes& lanes, const std::string& index, bool is_spread) {
  if (lanes.is_array) return fmt::format("{}[{}]", lanes.name, lanes.width == 1 && !is_spread ? "0" : index);
  if (!lanes.name.empty()) return lanes.name;
  if (!is_spread) return stored_float(*lanes.numbers, index);
  const std::string column = external("int", "$spread_column", "int i", "weft_gpu::spread_column({0})");
  return stored_float(*lanes.numbers, fmt::format("{}({})", column, index));
}

Lanes Body::as_array(const Lanes& lanes, bool is_spread) {
  if (lanes.is_array && lanes.is_spread == is_spread) return lanes;
  Lanes copy = new_array(lanes.width, is_spread);
  const int length = array_length(lanes.width), count = held(lanes.width, lanes.is_spread);
  open_lanes("i", count);
  code.line("{}[i] = {};", copy.name, element(lanes, "i", lanes.is_spread));
  code.close();
  if (lanes.is_spread == is_spread) return copy;
  if (count < length) {
    open_lanes("i", length - count);
    code.line("{}[{} + i] = 0.0f;", copy.name, count);
    code.close();
  }
  code.line("{}({});",
            external("void", fmt::format("$exchange_{}", length),
                     fmt::format("inout float values[{}]", length), "weft_gpu::exchange_shares({0})"),
            copy.name);
  return copy;
}

Lanes Body::in_form(const Lanes& lanes, bool is_spread) {
  return lanes.is_array ? as_array(lanes, is_spread) : lanes;
}

void Body::open_lanes(std::string_view variable, int count) {
  // A shader's products index their arrays at run time, unless the weights are literals.
  const bool helps = language(options.target).host ? options.target != Target::cpp : is_baked();
  const bool unrolled = helps && count <= kMostUnrolledLanes;
  code.open("{0}for (int {1} = 0; {1} < {2}; ++{1})", unrolled ? "[[unroll]] " : "", variable, count);
}

void Body::open_loop(std::string_view variable, int count) {
  const bool rolled = !language(options.target).host && count > 1;
  code.open("{0}for (int {1} = 0; {1} < {2}; ++{1})", rolled ? "[[loop]] " : "", variable, count);
}

std::string Body::buffer(int id) {
  uses.buffers.insert(id);
  return (language(options.target).host ? "" : "$") + buffer_name(schedule, id);
}

std::string Body::batch() {
  uses.batch = true;
  return language(options.target).host ? "batch" : "$batch";
}

std::string Body::extent(Extent extent) {
  std::string text = extent.factor != 1 || extent.power == 0 ? std::to_string(extent.factor) : "";
  for (int i = 0; i < extent.power; ++i) text += fmt::format("{}int({})", text.empty() ? "" : " * ", batch());
  return text;
}

std::string Body::stored_float(const std::vector<float>& values, const std::string& index) {
  const StoredWords& words = stored(&values, Unit::word, [&] {
    const int count = static_cast<int>(values.size());
    // Spread lanes read up to the end of a tile.
    std::vector<uint32_t> bits(language(options.target).waves ? rounded_up(count, kTileSide) : count);
    std::transform(values.begin(), values.end(), bits.begin(), std::bit_cast<uint32_t, float>);
    return bits;
  });
  return fmt::format("as_float({})", words.word(index));
}

std::string Body::external(std::string_view result, const std::string& name, std::string_view parameters,
                           std::string_view spelling) {
  if (!is_declared(module_, name))
    ir::parse(module_, fmt::format(R"(extern {} {}({}) = "{}";)", result, name, parameters, spelling));
  return name;
}

std::string Body::external_type(const std::string& name, std::string_view spelling) {
  if (!is_declared(module_, name))
    ir::parse(module_, fmt::format(R"(extern struct {} = "{}";)", name, spelling));
  return name;
}

}  // namespace weft::codegen::network
