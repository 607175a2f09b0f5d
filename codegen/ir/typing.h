// The type of each kind of expression. The front end gives nodes their types with these rules, and the
// verifier holds any module to them.
#pragma once

#include "codegen/ir/scope.h"

namespace weft::codegen::ir {

// Takes the operands' types as right, and a literal's, construction's or conversion's own. Throws Error.
[[nodiscard]] Type result_type(const Node& node, const Scope& scope);

// `node`, with its type. Throws Error.
[[nodiscard]] Expression typed(Node node, const Scope& scope);

// Whether a value of one type can stand where the other is wanted.
[[nodiscard]] bool fits(const Type& given, const Type& wanted);

// Whether the expression names something that can be written.
[[nodiscard]] bool is_writable(const Node& node, const Scope& scope);

}  // namespace weft::codegen::ir
