#include "pipeline/batch/farm/slurm.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "formats/notes.h"
#include "platform/processes.h"

namespace weft::batch {
namespace {

constexpr size_t kMostArrayTasks = 1000;

os::ProgramResult run_slurm_command(const std::vector<std::string>& words) {
  try {
    os::ProgramResult result = os::run_program(words);
    result.errors.erase(result.errors.find_last_not_of('\n') + 1);
    return result;
  } catch (const std::system_error& error) {
    refuse(words.front(),
           fmt::format("cannot run: {}; --slurm needs Slurm's commands on the PATH", error.code().message()));
  }
}

bool is_final_state(std::string_view state) {
  constexpr std::string_view kFinal[] = {"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT", "NODE_FAIL",
                                         "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "REVOKED", "OUT_OF_MEMORY"};
  return std::ranges::count(kFinal, state) > 0;
}

}  // namespace

size_t slurm_array_limit() {
  std::istringstream settings(run_slurm_command({"scontrol", "show", "config"}).output);
  std::string word;
  while (settings >> word && word != "MaxArraySize") {
  }
  size_t limit = 0;
  return settings >> word >> limit ? std::clamp<size_t>(limit, 1, kMostArrayTasks) : kMostArrayTasks;
}

std::string shell_quoted(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

SlurmArray::SlurmArray(const std::filesystem::path& script, size_t tasks,
                       const std::vector<std::string>& arguments)
    : ends_(tasks) {
  std::vector<std::string> words = arguments;
  words.insert(words.begin(), "sbatch");
  words.insert(words.end(), {"--parsable", fmt::format("--array=0-{}", tasks - 1), script.string()});
  const os::ProgramResult result = run_slurm_command(words);
  // A site's wrapper may print lines of its own.
  std::istringstream lines(result.output);
  for (std::string line; result.succeeded && std::getline(lines, line);) {
    const size_t end = std::min(line.find(';'), line.size());
    if (end == 0 || line.find_first_not_of("0123456789") < end) continue;
    id_ = line.substr(0, end);
    cluster_ = line.substr(std::min(end + 1, line.size()));
  }
  if (id_.empty()) throw std::runtime_error("Slurm did not take the job: " + result.errors + result.output);
}

SlurmArray::~SlurmArray() {
  try {
    if (!ended_) run_slurm_command(on_cluster({"scancel", id_}));
  } catch (const std::exception&) {
    // The tasks then run to their end, and fill the cache.
  }
}

std::vector<std::string> SlurmArray::on_cluster(std::vector<std::string> words) const {
  if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
  return words;
}

std::optional<std::string> SlurmArray::refresh() {
  // Not sacct, which many sites do not run.
  const os::ProgramResult result = run_slurm_command(on_cluster(
      {"squeue", "--noheader", "--all", "--array", "--states=all", "--jobs=" + id_, "--format=%T %K %r"}));
  if (!result.succeeded && result.errors.find("Invalid job id") == std::string::npos) return result.errors;
  size_t waiting = 0;
  size_t running = 0;
  std::string cause;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string state;
    std::string tasks;
    if (!(words >> state >> tasks) || state == "CLUSTER:") continue;
    if (state == "PENDING") std::getline(words >> std::ws, cause);
    if (!is_final_state(state)) ++(state == "PENDING" ? waiting : running);
    size_t task = 0;
    if (std::istringstream(tasks) >> task && task < ends_.size())
      ends_[task] = is_final_state(state) ? state : "";
  }
  ended_ = waiting + running == 0;
  status_ = fmt::format("{} running, {} waiting", running, waiting);
  if (!cause.empty() && cause != "None") status_ += fmt::format(" ({})", cause);
  return std::nullopt;
}

}  // namespace weft::batch
