// A part's steps as statements.
#pragma once

#include "codegen/network/body.h"
#include "codegen/network/row_memory.h"

namespace weft::codegen::network {

void write_steps(Body& body, const std::vector<split::Step>& steps, RowMemory& memory);

// Whether any of the steps would run on a matrix unit.
[[nodiscard]] bool needs_waves(const std::vector<split::Step>& steps, const NetworkOptions& options);

}  // namespace weft::codegen::network
