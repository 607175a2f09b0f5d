#include "codegen/network/function.h"

#include "codegen/ir/parse.h"
#include "codegen/network/steps.h"

namespace weft::codegen::network {

void add_support(ir::Module& module, const NetworkOptions& options) {
  if (options.cooperative_vectors) {
    module.add_native("#extension GL_NV_cooperative_vector : require");
    module.add_native("#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require");
  }
  if (!is_declared(module, "$exp")) ir::add_elementary_functions(module);
}

Uses add_function(ir::Module& module, const std::string& name, const split::Schedule& schedule,
                  const NetworkOptions& options, WeightStore& weights) {
  if (!schedule.is_function) throw std::invalid_argument("the network's rows depend on one another");
  add_support(module, options);
  Body body(module, weights, schedule, options);
  RowMemory memory(body);
  write_steps(body, schedule.kernels[0].parts[0].steps, memory);
  const size_t buffers = schedule.buffers.size();
  ir::parse(module,
            fmt::format("void {}(float inputs[{}], out float outputs[{}]{}) {{\n{}}}", name,
                        std::max(1, joined_width(schedule, split::Buffer::Kind::input, buffers)),
                        joined_width(schedule, split::Buffer::Kind::output, buffers),
                        body.uses.weights && language(options.target).host ? ", const uint* weights" : "",
                        body.code.text()));
  return body.uses;
}

}  // namespace weft::codegen::network
