// Turns items into entries, on this machine or on a farm.
#pragma once

#include "pipeline/batch/cache/cache.h"
#include "pipeline/batch/plan/item.h"

namespace weft::batch {

struct Made {
  std::string backend;
  Entry entry;
  std::optional<double> seconds;  // Not set if another process had made it meanwhile.
};

// Each item ends in one call of `made` or `failed`. Calls may come from several threads at once.
struct BuildEvents {
  std::function<void(const Item&, const Made&)> made;
  std::function<void(const Item&, const std::string& error)> failed;
  std::function<void(const Item&, double done)> progress = [](auto&&...) {};
  std::function<void(const std::string&)> note = [](auto&&) {};
  // When this says to stop, the builder throws Interrupted.
  std::function<bool()> interrupted;
};

// Trains the items, here or on a farm.
using BuildItems = std::function<void(const std::vector<Item*>&, const BuildEvents&)>;

struct Machine {
  std::vector<encoder::TrainingDevice> devices;
  int threads = 0;  // For every core.
  std::optional<uint64_t> memory{};
};

// The warnings and guesses in an entry's facts.
[[nodiscard]] std::vector<Note> notes_of(const Report& facts);

// For after `material` was read. Otherwise the cache would hand the result to everyone who has the old
// images.
void refuse_changed_images(const Item& item, const MaterialSource& material);

// `root` is the tree, whose place is kept out of the entries.
void build_locally(std::vector<Item*> items, const std::filesystem::path& root, const Machine& machine,
                   const Cache& cache, const BuildEvents& events);

}  // namespace weft::batch
