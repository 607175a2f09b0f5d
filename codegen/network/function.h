// A network whose rows are independent, as one function of a module.
#pragma once

#include "codegen/network/body.h"

namespace weft::codegen::network {

// Adds what any network's code may call, unless the module has it.
void add_support(ir::Module& module, const NetworkOptions& options);

// Adds `void NAME(float inputs[], out float outputs[])`, whose arrays hold a row of each of the schedule's
// inputs or outputs, end to end. In CUDA, HIP and C++, weights in a buffer come as a third parameter.
// A module may hold several networks, each with a store whose prefix and binding are its own.
Uses add_function(ir::Module& module, const std::string& name, const split::Schedule& schedule,
                  const NetworkOptions& options, WeightStore& weights);

}  // namespace weft::codegen::network
