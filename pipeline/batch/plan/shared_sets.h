// Sets of textures that several models use.
#pragma once

#include "pipeline/batch/plan/item.h"

namespace weft::batch {

// A model's material that has no file of its own.
struct Sharer {
  std::string name;
  std::filesystem::path source;  // From the tree's top.
  std::filesystem::path output;  // What it would have had.
};

// By the output that serves them.
using Sharers = std::map<std::filesystem::path, std::vector<Sharer>>;

// Takes out each model's item that differs only in its name from an earlier one of another model. Makes the
// keys that it needs.
[[nodiscard]] Sharers merge_shared_sets(std::vector<Item>& items, FileIndex& index);

}  // namespace weft::batch
