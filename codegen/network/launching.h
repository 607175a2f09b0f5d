// What runs a network's kernels in order: a host function, or a list for the engine to follow.
#pragma once

#include "codegen/network/kernels.h"

namespace weft::codegen::network {

// Adds $run and the functions that size its buffers, for CUDA, HIP or C++.
void add_host_functions(ir::Module& module, const split::Schedule& schedule, Target target,
                        const std::vector<Launch>& launches, bool has_weight_buffer);

// The text of NAME.json. `files` names the source of each launch.
[[nodiscard]] std::string dispatch_list(const split::Schedule& schedule, const NetworkOptions& options,
                                        const std::vector<Launch>& launches,
                                        const std::vector<std::string>& files, const File& weights);

}  // namespace weft::codegen::network
