#pragma once

#include "codegen/graph/interpreter.h"
#include "codegen/graph/split/schedule.h"

namespace weft::test {

// Runs each thread of each kernel in turn, as schedule.h describes them. Throws if a step breaks a promise
// there, as by leaving its buffer or reading what its own kernel writes.
[[nodiscard]] std::vector<codegen::Elements> run_schedule(const codegen::split::Schedule& schedule,
                                                          const std::vector<codegen::Elements>& inputs,
                                                          int batch);

}  // namespace weft::test
