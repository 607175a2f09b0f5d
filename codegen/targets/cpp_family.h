// What the languages that descend from C++ share: pointers, references and braces.
#pragma once

#include "codegen/targets/printer.h"

namespace weft::codegen::ir {

class CppFamilyPrinter : public Printer {
 public:
  using Printer::Printer;

 protected:
  // As plain C++ has them, with a half held in a float, and vectors from vector_templates().
  [[nodiscard]] std::string built_in_type(const Type& type) const override;
  [[nodiscard]] bool has_vector_operations() const override { return false; }
  [[nodiscard]] std::string_view reserved_words() const override;
  [[nodiscard]] std::string_view unread_mark() const override { return "[[maybe_unused]] "; }
  [[nodiscard]] std::string parameter(const Variable& variable) const override;
  [[nodiscard]] std::string construct(const Type& type, const std::string& operands,
                                      size_t count) const override;
  [[nodiscard]] std::string convert(const Node& node) const override;

  // With a guard of their own.
  [[nodiscard]] static std::string vector_templates();
  // The intrinsics on integers, and $op_round_to_half. It needs $op_pack_halves and $op_unpack_halves before
  // it.
  [[nodiscard]] static std::string scalar_library();
};

}  // namespace weft::codegen::ir
