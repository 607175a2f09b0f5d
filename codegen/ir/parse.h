// The front end: reads the dialect of C that docs/ir.md describes. Code (code.h) helps to write it.
#pragma once

#include "codegen/ir/module.h"

namespace weft::codegen::ir {

// Adds the declarations in `source`, which may use those that the module has. Throws Error, with `origin` and
// the line.
void parse(Module& module, std::string_view source, std::string_view origin = "generated code");

// Puts the module's last declaration under `#if condition`.
void make_conditional(Module& module, std::string_view condition);

// Adds functions of one float, which are the same arithmetic in every language: $exp, $expm1, $log, $log1p,
// $sin, $cos, $tan, $asin, $acos, $atan, $sinh, $cosh, $tanh, $asinh, $acosh, $atanh, $erf and $sigmoid. It
// also adds $pow(x, y), as C defines it for a negative x, $is_nan(x), $infinity() and $not_a_number(). Only
// those that are called are printed.
void add_elementary_functions(Module& module);

}  // namespace weft::codegen::ir
