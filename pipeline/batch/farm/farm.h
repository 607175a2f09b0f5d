#pragma once

#include "pipeline/batch/builder.h"
#include "pipeline/batch/farm/farm_job.h"
#include "pipeline/batch/farm/farm_round.h"

namespace weft::batch {

// Builds on Slurm, with one back end for every task. Errors are std::runtime_error.
class Farm {
 public:
  // `jobs` is a folder that the nodes can reach. Of `machine`, only the threads and the memory are used: as
  // what each task asks for.
  Farm(const std::filesystem::path& root, const std::filesystem::path& cache,
       const std::filesystem::path& jobs, FarmOptions options, const Machine& machine,
       const BuildEvents& events);
  // Removes this run's files, unless a task's log may explain a failure.
  ~Farm();
  Farm(const Farm&) = delete;
  Farm& operator=(const Farm&) = delete;

  // Whether pin_backend() has to submit a job: this machine's cards say nothing about the nodes'.
  [[nodiscard]] bool must_ask_a_node(const encoder::DeviceRequest& request) const;
  // Of the result's one device, only the name and the identity hold.
  [[nodiscard]] encoder::DeviceChoice pin_backend(const encoder::DeviceRequest& request);

  void build(const std::vector<Item*>& items, const BuildEvents& events);

 private:
  [[nodiscard]] FarmJob job_for(const std::vector<Item*>& items, size_t most_shards) const;
  // run_round() for a job of at most that many tasks, made again with fewer for as long as Slurm refuses it.
  [[nodiscard]] std::map<std::string, std::string> run(const std::function<FarmJob(size_t)>& make_job,
                                                       const AnswerTaker& take);
  [[nodiscard]] std::filesystem::path next_job_file();

  FarmJob job_;  // Without materials.
  std::filesystem::path folder_;
  FarmOptions options_;
  SbatchRequest sbatch_;
  std::optional<SlurmSite> site_;  // Not asked until there is something to submit.
  std::optional<uint64_t> memory_;
  const BuildEvents& events_;
  int rounds_ = 0;
  bool keeps_logs_ = false;
};

}  // namespace weft::batch
