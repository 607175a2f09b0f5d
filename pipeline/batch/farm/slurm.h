// Slurm, through its own commands. Errors are std::runtime_error, and quote what Slurm said.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/batch/farm/sbatch_request.h"

namespace weft::batch {

// Slurm refused a job for its number of tasks, or for being an array.
struct TooManyTasks : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How tasks can be submitted here.
struct SlurmSite {
  // Asks the site for its limits.
  explicit SlurmSite(SbatchRequest asked);

  // After TooManyTasks for that many: some limits, such as a user's own, show in no other way.
  // Returns false if there is nothing smaller to try.
  bool lower_limits(size_t refused);

  SbatchRequest request;
  bool has_arrays = true;  // If not, each task is a job.
  size_t most_tasks = 0;
};

// `text` as one word of a shell script.
[[nodiscard]] std::string shell_quoted(std::string_view text);

// Tasks that are submitted together.
class SlurmTasks {
 public:
  // Writes the script of one task, or without a number the script of a whole array.
  using ScriptWriter = std::function<std::filesystem::path(std::optional<size_t> task)>;

  // `note` is told if they cannot be cancelled.
  SlurmTasks(const SlurmSite& site, std::function<void(const std::string&)> note)
      : site_(site), note_(std::move(note)) {}
  // Cancels all, unless each was seen to end.
  ~SlurmTasks();
  SlurmTasks(const SlurmTasks&) = delete;
  SlurmTasks& operator=(const SlurmTasks&) = delete;

  // Submits tasks 0 to `count` - 1. Call it once, before the rest.
  void submit(size_t count, const ScriptWriter& write_script);

  // The job's number, or the jobs' with commas between.
  [[nodiscard]] std::string ids() const;
  [[nodiscard]] std::string id_of(size_t task) const;

  // Asks Slurm. Returns what it said if it did not answer.
  [[nodiscard]] std::optional<std::string> refresh();
  [[nodiscard]] bool ended() const { return ended_; }
  // Such as "3 running, 5 waiting (Resources)".
  [[nodiscard]] const std::string& status() const { return status_; }
  // How the task ended, such as "TIMEOUT". Empty if it has not, or if Slurm forgot it unseen.
  [[nodiscard]] const std::string& end_of(size_t task) const { return ends_[task]; }

 private:
  void submit_job(const std::filesystem::path& script, const std::string& indexes);
  void find_jobs_of(const std::filesystem::path& script);
  [[nodiscard]] size_t task_named(const std::string& word) const;
  [[nodiscard]] std::vector<std::string> on_cluster(std::vector<std::string> words) const;

  const SlurmSite& site_;
  std::function<void(const std::string&)> note_;
  std::vector<std::string> ids_;
  std::string cluster_;
  std::string status_;
  std::vector<std::string> ends_;
  bool ended_ = false;
};

}  // namespace weft::batch
