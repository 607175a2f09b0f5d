// `batch --budget`: the step that gives each material its size, as docs/budget.md describes it.
#pragma once

#include "pipeline/batch/batch.h"
#include "pipeline/batch/ledger.h"

namespace weft::batch {

// Changes the options and keys of the items, which are all of the tree's, to the sizes in the lock file, and
// first brings that up to date. An item that cannot be loaded gets its error. Returns the most GPU memory
// that they will take. Throws std::runtime_error if the budget cannot be met.
uint64_t apply_budget(std::vector<Item>& items, const BatchRequest& request, const OptionParser& parser,
                      const BatchObserver& observer, Ledger& ledger, const BuildItems& build);

[[nodiscard]] std::filesystem::path lock_path(const BatchRequest& request);

}  // namespace weft::batch
