// What the user asks of sbatch, by arguments and by SBATCH_* variables, as far as a batch must know it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::batch {

struct SbatchRequest {
  // Less --array, whose indexes are the batch's to choose, and the flags that hold back the job's number.
  std::vector<std::string> arguments;
  size_t most_tasks = SIZE_MAX;  // These two are from --array.
  std::optional<size_t> most_at_once;
  bool asks_for_cards = false;
  bool asks_for_memory_per_unit = false;  // For each CPU or card.
};

// Throws std::runtime_error for an --array that is more than a range and a throttle.
[[nodiscard]] SbatchRequest read_sbatch_request(const std::vector<std::string>& arguments);

}  // namespace weft::batch
