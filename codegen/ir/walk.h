// Ways through the IR's trees.
#pragma once

#include <functional>
#include <set>

#include "codegen/ir/module.h"

namespace weft::codegen::ir {

// Parents come before their children.
void for_each_statement(const std::vector<Statement>& block,
                        const std::function<void(const Statement&)>& visit);
void for_each_node(const Expression& expression, const std::function<void(const Node&)>& visit);
void for_each_node(const std::vector<Statement>& block, const std::function<void(const Node&)>& visit);
// In every function.
void for_each_node(const Module& module, const std::function<void(const Node&)>& visit);

// Children come before their parents. `replace` gives its argument back to leave a node as it is.
void rewrite(std::vector<Statement>& block, const std::function<Expression(const Expression&)>& replace);

// What an expression is an element or field of, or else itself.
[[nodiscard]] const Node& root_of(const Node& node);

// The constants, variables and functions that a declaration names, its own locals among them.
[[nodiscard]] std::set<std::string> names_used_by(const Declaration& declaration);

}  // namespace weft::codegen::ir
