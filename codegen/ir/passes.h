// Passes over a verified module, which rewrite it for what a language lacks.
#pragma once

#include "codegen/ir/module.h"

namespace weft::codegen::ir {

// For a language whose vectors are plain structs. Each operation on vectors becomes a call of a function that
// does it for each component. Those functions are put before the declaration at `place`.
void split_vectors(Module& module, size_t place);

// Where the module has a function named for an intrinsic, such as $op_min_int or $op_dot4, calls that
// instead. Failing those, it calls one such as $portable_dot4. What is converted to a half goes through any
// $op_round_to_half.
void call_library(Module& module);

// Removes whatever is static that nothing uses.
void drop_unused(Module& module);

}  // namespace weft::codegen::ir
