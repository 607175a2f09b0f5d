// `weft batch`, as docs/batch.md describes it.
#pragma once

#include "pipeline/batch/batch_result.h"
#include "pipeline/batch/farm/farm_options.h"
#include "pipeline/batch/plan/material_options.h"
#include "platform/outputs.h"

namespace weft::batch {

struct Shard {
  size_t index = 0;
  size_t count = 1;
};

struct BatchRequest {
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path cache;
  OptionValues options;
  encoder::DeviceRequest device;
  int threads = 0;  // For every core.
  std::optional<uint64_t> memory;
  std::optional<uint64_t> budget;             // Of GPU memory. The next three go with it.
  std::optional<std::filesystem::path> lock;  // In place of the one in the output.
  bool replan = false;
  bool plan_only = false;
  std::optional<Shard> shard;
  std::optional<FarmOptions> farm;
  std::optional<std::filesystem::path> html;  // A second place for the index.
  size_t comparisons = 0;                     // How many of the worst materials get a whole comparison page.
  bool writes_models = false;
  bool strips_textures = false;
  bool dry_run = false;
  bool rehash = false;
  bool prune = false;
  Replace replace = Replace::ours;
};

// Told of each thing as it happens, by one thread at a time.
struct BatchObserver {
  std::function<void(std::string_view stage, size_t finished, size_t count, double done)> progress;
  std::function<void(const std::string&)> warning;
  std::function<void(const std::string&)> note;
  // Before the first material is trained on this machine.
  std::function<void(const encoder::DeviceChoice&)> training;
  std::function<void(const Row&)> built;
  std::function<bool()> interrupted;  // From any thread.
};

// One material's failure does not stop the others. A fault in the request as a whole is thrown, as
// std::runtime_error, before any work.
[[nodiscard]] BatchResult run_batch(const BatchRequest& request, const OptionParser& parser,
                                    const BatchObserver& observer);

}  // namespace weft::batch
