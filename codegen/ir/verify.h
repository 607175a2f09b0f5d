#pragma once

#include "codegen/ir/module.h"

namespace weft::codegen::ir {

// Throws Error, naming the declaration and the line, unless the module keeps the rules in docs/ir.md.
void verify(const Module& module);

}  // namespace weft::codegen::ir
