// The names that are visible at one place in a module, and the values of its constants.
#pragma once

#include <unordered_map>

#include "codegen/ir/module.h"

namespace weft::codegen::ir {

// Refers to the module, which may grow. Whatever fails throws Error.
class Scope {
 public:
  struct Local {
    Type type;
    bool writable = true;
  };

  explicit Scope(const Module& module) : module_(module) {}

  // Makes the module's next declaration visible, or all that are left.
  void reveal_next();
  void reveal_all();

  void open_block() { blocks_.emplace_back(); }
  void close_block();
  void add_local(const std::string& name, Local local);
  void add_parameters(const Function& function);

  // These two give null if there is none.
  [[nodiscard]] const Declaration* global(const std::string& name) const;
  [[nodiscard]] const Local* local(const std::string& name) const;
  template <class T>
  [[nodiscard]] const T* global_as(const std::string& name) const {
    const Declaration* found = global(name);
    return found != nullptr ? found->as<T>() : nullptr;
  }

  // The bits of a scalar expression of literals and constants, unless it needs the target's compiler. With
  // `defaults`, an overridable constant has its own value.
  [[nodiscard]] std::optional<uint32_t> value_of(const Node& node, bool defaults = false) const;

 private:
  struct Global {
    size_t index = 0;
    std::optional<uint32_t> value;
    std::optional<uint32_t> default_value;
  };

  const Module& module_;
  size_t revealed_ = 0;
  std::unordered_map<std::string, Global> globals_;
  std::unordered_map<std::string, Local> locals_;
  std::vector<std::vector<std::string>> blocks_;
};

}  // namespace weft::codegen::ir
