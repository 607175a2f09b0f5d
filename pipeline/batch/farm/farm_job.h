// What a batch tells its tasks on a farm, and how they answer: by files in one folder that all can reach.
#pragma once

#include "pipeline/batch/plan/item.h"

namespace weft::batch {

struct FarmMaterial {
  size_t source = 0;  // In the job.
  std::filesystem::path output;
  OptionValues options;
  Digest key;
};

struct FarmJob {
  std::filesystem::path root;  // Both absolute.
  std::filesystem::path cache;
  encoder::DeviceRequest device{};
  // If empty, the one task only says which back end it has.
  std::string backend{};
  uint64_t memory = 0;  // For each task's materials together.
  std::vector<TreeSource> sources{};
  std::vector<std::vector<FarmMaterial>> shards{};
};

// These throw std::runtime_error, also for a job that another version of the encoder wrote.
void write_job(const std::filesystem::path& file, const FarmJob& job);
[[nodiscard]] FarmJob read_job(const std::filesystem::path& file);

// An answer is an entry under the material's key, or under kBackendAnswer. Its facts may be just an "error".
inline constexpr const char* kBackendAnswer = "backend";

[[nodiscard]] inline std::filesystem::path answers_folder(const std::filesystem::path& job_folder) {
  return job_folder / "answers";
}

}  // namespace weft::batch
