#include "codegen/ir/scope.h"

#include <algorithm>

namespace weft::codegen::ir {
namespace {

bool same_types(const std::vector<Variable>& a, const std::vector<Variable>& b, bool and_names) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Variable& x, const Variable& y) {
    return x.type == y.type && x.passing == y.passing && (!and_names || x.name == y.name);
  });
}

// Whether code that is right for one is right for the other.
bool interchangeable(const Declaration& a, const Declaration& b) {
  if (a.what.index() != b.what.index() || a.spelling || b.spelling) return false;
  if (const auto* constant = a.as<Constant>()) return constant->type == b.as<Constant>()->type;
  if (const auto* table = a.as<Table>()) return *table->type.element == *b.as<Table>()->type.element;
  if (const auto* structure = a.as<Struct>())
    return same_types(structure->fields, b.as<Struct>()->fields, true);
  const auto* function = a.as<Function>();
  return function != nullptr && function->result == b.as<Function>()->result &&
         same_types(function->parameters, b.as<Function>()->parameters, false);
}

std::optional<int64_t> fold(Op op, int64_t a, int64_t b) {
  const bool divides = b != 0;
  const bool shifts = b >= 0 && b < 32;
  const auto bits = static_cast<uint64_t>(a);
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::logical_not: return a == 0;
    case Op::complement: return ~a;
    case Op::multiply: return static_cast<int64_t>(bits * static_cast<uint64_t>(b));
    case Op::divide: return divides ? std::optional(a / b) : std::nullopt;
    case Op::remainder: return divides ? std::optional(a % b) : std::nullopt;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::shift_left: return shifts ? std::optional(static_cast<int64_t>(bits << b)) : std::nullopt;
    case Op::shift_right: return shifts ? std::optional(a >> b) : std::nullopt;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::bit_and: case Op::logical_and: return a & b;
    case Op::bit_xor: return a ^ b;
    case Op::bit_or: case Op::logical_or: return a | b;
    case Op::convert: return a;
    default: return std::nullopt;
  }
  // clang-format on
}

bool is_foldable(const Type& type) {
  return type.is(Scalar::boolean) || type.is(Scalar::i32) || type.is(Scalar::u32);
}

}  // namespace

void Scope::reveal_next() {
  const Declaration& declaration = module_.declarations[revealed_++];
  if (declaration.as<Native>() != nullptr) return;
  if (const Declaration* earlier = global(declaration.name)) {
    if (!earlier->condition || !declaration.condition || !interchangeable(*earlier, declaration))
      throw Error(declaration.name + " is declared twice");
    globals_[declaration.name].default_value.reset();
    return;
  }
  Global added{revealed_ - 1, {}, {}};
  if (const auto* constant = declaration.as<Constant>(); constant != nullptr && constant->value) {
    added.default_value = value_of(*constant->value, true);
    if (!constant->overridable && !declaration.condition) added.value = value_of(*constant->value);
  }
  globals_[declaration.name] = added;
}

void Scope::reveal_all() {
  while (revealed_ < module_.declarations.size()) reveal_next();
}

void Scope::close_block() {
  for (const std::string& name : blocks_.back()) locals_.erase(name);
  blocks_.pop_back();
}

// Languages differ in what a name means while it is being hidden, so none may be.
void Scope::add_local(const std::string& name, Local local) {
  const Declaration* outer = global(name);
  const bool hides = outer != nullptr && !(outer->spelling && outer->as<Function>() != nullptr);
  if (hides || !locals_.emplace(name, std::move(local)).second) throw Error(name + " is already declared");
  blocks_.back().push_back(name);
}

void Scope::add_parameters(const Function& function) {
  for (const Variable& parameter : function.parameters) {
    const bool read_only =
        parameter.borrowed || (parameter.type.kind == Type::Kind::array && parameter.passing == Passing::in);
    add_local(parameter.name, {parameter.type, !read_only});
  }
}

const Declaration* Scope::global(const std::string& name) const {
  const auto found = globals_.find(name);
  return found != globals_.end() ? &module_.declarations[found->second.index] : nullptr;
}

const Scope::Local* Scope::local(const std::string& name) const {
  const auto found = locals_.find(name);
  return found != locals_.end() ? &found->second : nullptr;
}

std::optional<uint32_t> Scope::value_of(const Node& node, bool defaults) const {
  if (node.op == Op::literal) return node.bits;
  if (node.op == Op::variable) {
    const auto found = globals_.find(node.name);
    if (found == globals_.end()) return std::nullopt;
    return defaults ? found->second.default_value : found->second.value;
  }
  if (!is_foldable(node.type) || node.operands.empty()) return std::nullopt;
  const auto number = [&](size_t index) -> std::optional<int64_t> {
    const Node& operand = *node.operands[index];
    const std::optional<uint32_t> bits =
        is_foldable(operand.type) ? value_of(operand, defaults) : std::nullopt;
    if (!bits) return std::nullopt;
    return operand.type.is(Scalar::i32) ? int64_t{static_cast<int32_t>(*bits)} : int64_t{*bits};
  };
  const std::optional<int64_t> first = number(0);
  if (!first) return std::nullopt;
  if (node.op == Op::select) return value_of(*node.operands[*first != 0 ? 1 : 2], defaults);
  if (node.op == (*first != 0 ? Op::logical_or : Op::logical_and)) return static_cast<uint32_t>(*first);
  const std::optional<int64_t> second = node.operands.size() > 1 ? number(1) : 0;
  const std::optional<int64_t> result = second ? fold(node.op, *first, *second) : std::nullopt;
  if (!result) return std::nullopt;
  return node.type.is(Scalar::boolean) ? *result != 0 : static_cast<uint32_t>(*result);
}

}  // namespace weft::codegen::ir
