// How much work materials are, and how it is shared out.
#pragma once

#include <span>

#include "pipeline/batch/plan/item.h"

namespace weft::batch {

// Whether its size is the least that reaches a target or its floors.
[[nodiscard]] bool searches_for_quality(const Item& item);

// In proportion to the time that training takes. The same on every machine.
[[nodiscard]] double cost_of(const Item& item);
// A rough guess at what building it takes on a CPU.
[[nodiscard]] double core_seconds_of(const Item& item);
[[nodiscard]] uint64_t memory_of(const Item& item);

void sort_largest_first(std::vector<Item*>& items);

// Gives each item, largest first, to the shard that has the least so far. So the result depends only on
// the items and their order, and no two shards differ by more than one item's cost.
[[nodiscard]] std::vector<std::vector<Item*>> split_into_shards(std::vector<Item*> items, size_t count);

}  // namespace weft::batch
