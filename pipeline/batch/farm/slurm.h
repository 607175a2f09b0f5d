// Slurm, through its own commands. Errors are std::runtime_error, and quote what Slurm said.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::batch {

// The most tasks that one array may have here.
[[nodiscard]] size_t slurm_array_limit();

// `text` as one word of a shell script.
[[nodiscard]] std::string shell_quoted(std::string_view text);

class SlurmArray {
 public:
  // Submits tasks 0 to `tasks` - 1. `arguments` go to sbatch as they are.
  SlurmArray(const std::filesystem::path& script, size_t tasks, const std::vector<std::string>& arguments);
  // Cancels whatever has not ended.
  ~SlurmArray();
  SlurmArray(const SlurmArray&) = delete;
  SlurmArray& operator=(const SlurmArray&) = delete;

  [[nodiscard]] const std::string& id() const { return id_; }

  // Asks Slurm. Returns what it said if it did not answer.
  [[nodiscard]] std::optional<std::string> refresh();
  [[nodiscard]] bool ended() const { return ended_; }
  // Such as "3 running, 5 waiting (Resources)".
  [[nodiscard]] const std::string& status() const { return status_; }
  // How the task ended, such as "TIMEOUT". Empty if it has not, or if Slurm forgot it unseen.
  [[nodiscard]] const std::string& end_of(size_t task) const { return ends_[task]; }

 private:
  [[nodiscard]] std::vector<std::string> on_cluster(std::vector<std::string> words) const;

  std::string id_;
  std::string cluster_;
  std::string status_;
  std::vector<std::string> ends_;
  bool ended_ = false;
};

}  // namespace weft::batch
