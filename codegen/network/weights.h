// Where generated code finds its weights: in tables of the module, or in one buffer.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/ir/module.h"
#include "codegen/network/network.h"

namespace weft::codegen::network {

[[nodiscard]] bool is_declared(const ir::Module& module, const std::string& name);

// Writes the expressions that read one run of words. Each index is an int.
struct StoredWords {
  std::string memory;
  size_t first = 0;
  bool is_table = false;

  [[nodiscard]] std::string word(const std::string& index) const;
  [[nodiscard]] std::string quad(const std::string& index) const;
  [[nodiscard]] std::string pointer(const std::string& index) const;
};

// A table can be read only in the unit that it was stored for.
enum class Unit { word, quad };

class WeightStore {
 public:
  // `prefix` starts the names that it declares, and `binding` is the buffer's in a shading language.
  WeightStore(Target target, WeightPlace place, std::string prefix, int binding);

  // Null unless the module can already read what was stored for `owner`.
  [[nodiscard]] const StoredWords* find(const ir::Module& module, const void* owner) const;
  // Modules that store for the same owner share its place in the buffer.
  const StoredWords& store(ir::Module& module, const void* owner, Unit unit, std::vector<uint32_t> words);

  [[nodiscard]] bool is_baked() const { return place_ == WeightPlace::baked; }
  // What the buffer must hold. It is empty if nothing reads it.
  [[nodiscard]] std::string bytes() const;

 private:
  Target target_;
  WeightPlace place_;
  std::string prefix_;
  int binding_;
  std::map<const void*, StoredWords> stored_;
  std::vector<uint32_t> buffer_;
};

}  // namespace weft::codegen::network
