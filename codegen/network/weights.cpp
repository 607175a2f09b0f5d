#include "codegen/network/weights.h"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/ir/parse.h"

namespace weft::codegen::network {
namespace {

// Cooperative vectors want a matrix at a multiple of 64 bytes.
constexpr size_t kRunAlignment = 16;

std::string after(size_t first, const std::string& index) {
  return first == 0 ? index : fmt::format("{} + {}", first, index);
}

}  // namespace

bool is_declared(const ir::Module& module, const std::string& name) {
  return std::any_of(module.declarations.begin(), module.declarations.end(),
                     [&](const ir::Declaration& declaration) { return declaration.name == name; });
}

std::string StoredWords::word(const std::string& index) const {
  return fmt::format("{}[{}]", memory, after(first, index));
}

std::string StoredWords::quad(const std::string& index) const {
  if (is_table) return fmt::format("{}[{}]", memory, index);
  return fmt::format("load4({}, 16u * uint({}))", memory, after(first / 4, index));
}

std::string StoredWords::pointer(const std::string& index) const {
  return fmt::format("{}{} + ({})", is_table ? "(const uint*)" : "", memory, after(first, index));
}

WeightStore::WeightStore(Target target, WeightPlace place, std::string prefix, int binding)
    : target_(target), place_(place), prefix_(std::move(prefix)), binding_(binding) {}

const StoredWords* WeightStore::find(const ir::Module& module, const void* owner) const {
  const auto found = stored_.find(owner);
  if (found == stored_.end()) return nullptr;
  const bool is_parameter = !is_baked() && language(target_).host;
  return is_parameter || is_declared(module, found->second.memory) ? &found->second : nullptr;
}

const StoredWords& WeightStore::store(ir::Module& module, const void* owner, Unit unit,
                                      std::vector<uint32_t> words) {
  const auto [place, is_new] = stored_.try_emplace(owner);
  StoredWords& stored = place->second;
  if (is_baked()) {
    if (is_new) stored = {fmt::format("{}table{}", prefix_, stored_.size() - 1), 0, true};
    module.add_table(stored.memory, ir::vector_type(ir::Scalar::u32, unit == Unit::quad ? 4 : 1),
                     std::move(words));
    return stored;
  }
  if (is_new) {
    stored = {language(target_).host ? "weights" : prefix_ + "weights", buffer_.size(), false};
    buffer_.insert(buffer_.end(), words.begin(), words.end());
    buffer_.resize((buffer_.size() + kRunAlignment - 1) / kRunAlignment * kRunAlignment);
  }
  if (find(module, owner) == nullptr)
    ir::parse(module, fmt::format("[[binding({})]] const buffer uint {};", binding_, stored.memory));
  return stored;
}

std::string WeightStore::bytes() const {
  std::string bytes;
  for (const uint32_t word : buffer_) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

}  // namespace weft::codegen::network
