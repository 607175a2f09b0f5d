// The types of the IR's values.
#pragma once

#include <memory>
#include <string>

namespace weft::codegen::ir {

// The last three exist only in languages that have pointers.
enum class Scalar { boolean, i32, u32, f32, f16, u8, u16, u64 };

struct Type {
  enum class Kind { none, scalar, vector, array, structure, pointer, buffer, texture };

  Kind kind = Kind::none;
  Scalar scalar = Scalar::boolean;  // Of a scalar or a vector.
  int length = 0;                   // Of a vector or an array. 0 if only the target's compiler knows it.
  std::string name = {};            // A struct's, or that of the constant that is an array's length.
  std::shared_ptr<const Type> element = {};  // Of an array, a pointer or a buffer.
  bool writable = false;                     // Through a pointer or a buffer.

  [[nodiscard]] bool is(Scalar wanted) const { return kind == Kind::scalar && scalar == wanted; }
  // A scalar or a vector.
  [[nodiscard]] bool is_simple() const { return kind == Kind::scalar || kind == Kind::vector; }
  [[nodiscard]] bool has_floats() const {
    return is_simple() && (scalar == Scalar::f32 || scalar == Scalar::f16);
  }
  [[nodiscard]] bool has_integers() const {
    return is_simple() && (scalar == Scalar::i32 || scalar == Scalar::u32 || scalar == Scalar::u64);
  }
  // Of a scalar or a vector.
  [[nodiscard]] int components() const { return kind == Kind::vector ? length : 1; }
  [[nodiscard]] bool operator==(const Type& other) const;
};

[[nodiscard]] Type scalar_type(Scalar scalar);
// A length of 1 gives the scalar.
[[nodiscard]] Type vector_type(Scalar scalar, int length);
[[nodiscard]] Type array_type(const Type& element, int length, const std::string& length_name = "");
[[nodiscard]] Type struct_type(const std::string& name);
[[nodiscard]] Type pointer_type(const Type& element, bool writable);
[[nodiscard]] Type buffer_type(const Type& element, bool writable);

// As the dialect writes it.
[[nodiscard]] std::string describe(const Type& type);

}  // namespace weft::codegen::ir
