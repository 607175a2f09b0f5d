#include "codegen/ir/type.h"

#include <fmt/core.h>

#include <array>

namespace weft::codegen::ir {

bool Type::operator==(const Type& other) const {
  if (kind != other.kind || scalar != other.scalar || length != other.length || writable != other.writable)
    return false;
  // Two names for one known length are the same length.
  if (length == 0 && name != other.name) return false;
  return element == other.element || *element == *other.element;
}

Type scalar_type(Scalar scalar) { return {Type::Kind::scalar, scalar}; }

Type vector_type(Scalar scalar, int length) {
  return length == 1 ? scalar_type(scalar) : Type{Type::Kind::vector, scalar, length};
}

Type array_type(const Type& element, int length, const std::string& length_name) {
  return {Type::Kind::array, {}, length, length_name, std::make_shared<Type>(element)};
}

Type struct_type(const std::string& name) { return {Type::Kind::structure, {}, 0, name}; }

Type pointer_type(const Type& element, bool writable) {
  return {Type::Kind::pointer, {}, 0, "", std::make_shared<Type>(element), writable};
}

Type buffer_type(const Type& element, bool writable) {
  return {Type::Kind::buffer, {}, 0, "", std::make_shared<Type>(element), writable};
}

std::string describe(const Type& type) {
  constexpr std::array kScalars{"bool", "int", "uint", "float", "half", "uchar", "ushort", "ulong"};
  const char* scalar = kScalars[static_cast<size_t>(type.scalar)];
  const char* access = type.writable ? "" : "const ";
  switch (type.kind) {
    case Type::Kind::scalar:
      return scalar;
    case Type::Kind::vector:
      return scalar + std::to_string(type.length);
    case Type::Kind::array:
      return fmt::format("{}[{}]", describe(*type.element),
                         type.length > 0 ? std::to_string(type.length) : type.name);
    case Type::Kind::structure:
      return type.name;
    case Type::Kind::pointer:
      return fmt::format("{}{}*", access, describe(*type.element));
    case Type::Kind::buffer:
      return fmt::format("{}buffer {}", access, describe(*type.element));
    case Type::Kind::texture:
      return "texture";
    default:
      return "void";
  }
}

}  // namespace weft::codegen::ir
