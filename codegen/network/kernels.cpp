#include "codegen/network/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "codegen/ir/parse.h"
#include "codegen/network/steps.h"
#include "gpu/source.h"

namespace weft::codegen::network {
namespace {

using BufferKind = split::Buffer::Kind;

Extent rows_of(const split::Schedule& schedule, const split::Part& part) {
  return schedule.is_function ? kBatch : part.rows;
}

// Makes the polynomial no less than the extent.
void cover(BatchPolynomial& polynomial, Extent extent) {
  polynomial.resize(std::max<size_t>(polynomial.size(), extent.power + 1));
  polynomial[extent.power] = std::max(polynomial[extent.power], extent.factor);
}

void copy_rows(Body& body, BufferKind kind) {
  const split::Schedule& schedule = body.schedule;
  for (int id = 0; id < std::ssize(schedule.buffers); ++id) {
    if (schedule.buffers[id].kind != kind) continue;
    const int width = row_width(schedule, id), first = joined_width(schedule, kind, id);
    const std::string in_buffer = fmt::format("{}[{} * int(id) + i]", body.buffer(id), width);
    body.open_lanes("i", width);
    if (kind == BufferKind::input) {
      body.code.line("inputs[{} + i] = {};", first, in_buffer);
    } else {
      body.code.line("{} = outputs[{} + i];", in_buffer, first);
    }
    body.code.close();
  }
}

void write_call(Body& body, const WeightStore& weights) {
  body.uses.weights = !weights.bytes().empty();
  body.code.line("float inputs[$INPUTS];");
  body.code.line("float outputs[$OUTPUTS];");
  copy_rows(body, BufferKind::input);
  body.code.line("$evaluate(inputs, outputs{});",
                 body.uses.weights && language(body.options.target).host ? ", weights" : "");
  copy_rows(body, BufferKind::output);
}

void write_part(Body& body, const split::Part& part, const WeightStore& weights) {
  const Extent extent = rows_of(body.schedule, part);
  const std::string rows = extent == kBatch ? body.batch() : fmt::format("uint({})", body.extent(extent));
  body.by_waves = needs_waves(part.steps, body.options);
  // No lane of a wave may leave before the others.
  body.code.open("if (id{} < {})", body.by_waves ? " - local_index()" : "", rows);
  if (body.schedule.is_function && !body.by_waves) {
    write_call(body, weights);
  } else {
    RowMemory memory(body, rows);
    write_steps(body, part.steps, memory);
  }
  body.code.close();
}

std::string parameters_for(const split::Schedule& schedule, const Uses& uses) {
  std::vector<std::string> parameters;
  parameters.reserve(uses.buffers.size() + 2);
  for (const int id : uses.buffers) parameters.push_back(buffer_parameter(schedule, id));
  if (uses.weights) parameters.emplace_back("const uint* weights");
  if (uses.batch) parameters.emplace_back("uint batch");
  return fmt::format("{}", fmt::join(parameters, ", "));
}

void declare_bindings(ir::Module& module, const split::Schedule& schedule, const Uses& uses) {
  if (uses.batch && !is_declared(module, "$batch"))
    ir::parse(module, fmt::format("[[binding({})]] uniform uint $batch;", kBatchBinding));
  for (const int id : uses.buffers) {
    const std::string name = "$" + buffer_name(schedule, id);
    if (is_declared(module, name)) continue;
    ir::parse(module, fmt::format("[[binding({})]] {}buffer float {};", kFirstBufferBinding + id,
                                  schedule.buffers[id].kind == BufferKind::input ? "const " : "", name));
  }
}

}  // namespace

BatchPolynomial buffer_size(const split::Schedule& schedule, int buffer) {
  BatchPolynomial size;
  cover(size, schedule.is_function ? Extent(row_width(schedule, buffer), 1) : schedule.buffers[buffer].size);
  return size;
}

int64_t largest_batch(const split::Schedule& schedule) {
  if (!schedule.is_function) return schedule.largest_batch;
  int widest = 1;
  for (int id = 0; id < std::ssize(schedule.buffers); ++id)
    widest = std::max(widest, row_width(schedule, id));
  return std::numeric_limits<int32_t>::max() / widest;
}

std::string buffer_parameter(const split::Schedule& schedule, int buffer) {
  return fmt::format("{}float* {}", schedule.buffers[buffer].kind == BufferKind::input ? "const " : "",
                     buffer_name(schedule, buffer));
}

Launch add_kernel(ir::Module& module, const split::Schedule& schedule, int index,
                  const NetworkOptions& options, WeightStore& weights) {
  const std::vector<split::Part>& parts = schedule.kernels[index].parts;
  const bool hosted = language(options.target).host;
  Launch launch{
      schedule.kernels.size() == 1 ? "$kernel" : fmt::format("$kernel{}", index), {}, hosted ? 128 : 64, {}};
  Body body(module, weights, schedule, options);
  std::string id = "global_id(0)";
  if (!hosted) id += fmt::format(" + {}u * global_id(1)", kMostGroupsAcross * launch.group_size);
  for (const split::Part& part : parts) {
    if (needs_waves(part.steps, options) && !is_declared(module, "$spread_column")) {
      module.add_native(gpu::warp_rows_header_text());
      body.external("int", "$spread_column", "int i", "weft_gpu::spread_column({0})");
    }
    write_part(body, part, weights);
    cover(launch.threads, rows_of(schedule, part));
  }
  launch.uses = body.uses;
  if (!hosted) declare_bindings(module, schedule, launch.uses);
  ir::parse(module,
            fmt::format("[[kernel({})]] void {}({}) {{\nuint id = {};\n{}}}", launch.group_size, launch.entry,
                        hosted ? parameters_for(schedule, launch.uses) : "", id, body.code.text()));
  return launch;
}

}  // namespace weft::codegen::network
