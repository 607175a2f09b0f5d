#include "codegen/network/row_memory.h"

namespace weft::codegen::network {
namespace {

// A longer part of an index gets a name, so that one that is used many times cannot swell the text.
constexpr size_t kLongestIndexText = 48;

}  // namespace

int row_width(const split::Schedule& schedule, int buffer) {
  return static_cast<int>((schedule.buffers[buffer].size / schedule.kernels[0].parts[0].rows).factor);
}

int joined_width(const split::Schedule& schedule, split::Buffer::Kind kind, size_t end) {
  int width = 0;
  for (size_t i = 0; i < end; ++i) {
    if (schedule.buffers[i].kind == kind) width += row_width(schedule, static_cast<int>(i));
  }
  return width;
}

// Threads past the last row stay for their wave's sake, and repeat that row.
std::string RowMemory::row() const {
  return body_.by_waves ? fmt::format("int(min(id, {} - 1u))", rows_) : "int(id)";
}

std::string RowMemory::index(split::IndexId id) {
  Texts known;
  return index(id, known);
}

std::string RowMemory::index(split::IndexId id, Texts& known) {
  if (const auto found = known.find(id); found != known.end()) return found->second;
  const split::Index node = body_.schedule.indices[id];
  const auto pair = [&](std::string_view start, std::string_view between, std::string_view end = ")") {
    const std::string a = index(node.a, known);
    return fmt::format("{}{}{}{}{}", start, a, between, index(node.b, known), end);
  };
  using Kind = split::Index::Kind;
  std::string text;
  switch (node.kind) {
    case Kind::number:
      return node.a < 0 ? fmt::format("({})", node.a) : std::to_string(node.a);
    case Kind::batch:
      return body_.extent(kBatch);
    case Kind::row:
      return row();
    case Kind::turn:
      return "turn";
    case Kind::lane:
      return "i";
    case Kind::add:
      text = pair("(", " + ");
      break;
    case Kind::multiply:
      text = pair("(", " * ");
      break;
    // Neither meets a negative number, and unsigned division takes fewer instructions.
    case Kind::divide:
      text = pair("int(uint(", ") / uint(", "))");
      break;
    case Kind::remainder:
      text = pair("int(uint(", ") % uint(", "))");
      break;
    case Kind::min:
      text = pair("min(", ", ");
      break;
    case Kind::max:
      text = pair("max(", ", ");
      break;
    case Kind::less:
      text = pair("(", " < ", " ? 1 : 0)");
      break;
    case Kind::lookup:
      text = fmt::format("int({})", body_.stored_float(body_.schedule.constants, index(node.a, known)));
      break;
  }
  if (text.size() > kLongestIndexText) {
    std::string name = body_.new_name("at");
    body_.code.line("int {} = {};", name, text);
    text = std::move(name);
  }
  return known[id] = text;
}

std::string RowMemory::place(int buffer, split::IndexId address) {
  const split::Schedule& schedule = body_.schedule;
  const split::Buffer::Kind kind = schedule.buffers[buffer].kind;
  if (rows_.empty()) {
    const int first = joined_width(schedule, kind, buffer);
    return fmt::format("{}[{}i]", kind == split::Buffer::Kind::input ? "inputs" : "outputs",
                       first == 0 ? "" : fmt::format("{} + ", first));
  }
  if (schedule.is_function)
    return fmt::format("{}[{} * {} + i]", body_.buffer(buffer), row_width(schedule, buffer), row());
  if (kind == split::Buffer::Kind::constants) return body_.stored_float(schedule.constants, index(address));
  return fmt::format("{}[{}]", body_.buffer(buffer), index(address));
}

// A wave that moves whole rows of more than a few floats touches memory at long strides.
bool RowMemory::moves_spread(int width) const {
  return body_.by_waves && body_.schedule.is_function && width > 4;
}

Lanes RowMemory::load(const split::Load& load, int width) {
  Lanes lanes = body_.new_array(width, moves_spread(width));
  if (lanes.is_spread) {
    const int length = body_.array_length(width);
    const std::string function =
        body_.external("void", fmt::format("$load_spread_{}", length),
                       fmt::format("out float values[{}], const float* matrix, uint rows, int width", length),
                       "weft_gpu::load_spread({0}, {1}, {2}, {3})");
    body_.code.line("{}({}, {}, {}, {});", function, lanes.name, body_.buffer(load.buffer), rows_, width);
    return lanes;
  }
  body_.open_lanes("i", width);
  body_.code.line("{}[i] = {};", lanes.name, place(load.buffer, load.address));
  body_.code.close();
  return lanes;
}

void RowMemory::store(const split::Store& store, const Lanes& lanes) {
  Code& code = body_.code;
  if (moves_spread(lanes.width) || (body_.schedule.is_function && lanes.is_spread)) {
    const Lanes spread = body_.as_array(lanes, true);
    const int length = body_.array_length(lanes.width);
    const std::string function =
        body_.external("void", fmt::format("$store_spread_{}", length),
                       fmt::format("float* matrix, uint rows, int width, float values[{}]", length),
                       "weft_gpu::store_spread({0}, {1}, {2}, {3})");
    code.line("{}({}, {}, {}, {});", function, body_.buffer(store.buffer), rows_, lanes.width, spread.name);
    return;
  }
  const Lanes whole = body_.in_form(lanes, false);
  if (body_.by_waves) code.open("if (id < {})", rows_);
  body_.open_lanes("i", lanes.width);
  const std::string to = place(store.buffer, store.address);
  code.line("{} = {};", to, body_.element(whole, "i"));
  code.close();
  if (body_.by_waves) code.close();
}

}  // namespace weft::codegen::network
