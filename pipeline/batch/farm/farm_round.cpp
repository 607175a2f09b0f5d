#include "pipeline/batch/farm/farm_round.h"

#include <fmt/core.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "formats/limits.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/processes.h"
#include "platform/staging.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Long enough for a controller to be restarted.
constexpr Seconds kLongestSilence(900);

// sbatch refuses a request for memory that is made in two ways.
std::string memory_directive(const FarmJob& job, const SbatchRequest& request) {
  if (request.asks_for_memory_per_unit) return "";
  // For the program itself, and for a card's driver.
  const uint64_t overhead = job.device.kind == encoder::DeviceRequest::Kind::cpu ? 256 : 2048;
  return fmt::format("#SBATCH --mem={}M\n", job.memory / kMiB + overhead);
}

// Slurm would expand a % in the name of a log, so the script opens its own. No path is in a directive,
// and any option that is given to sbatch overrides these.
fs::path write_script(const FarmJob& job, const fs::path& file, const SbatchRequest& request,
                      std::optional<size_t> task) {
  const std::string text = fmt::format(
      "#!/bin/sh\n#SBATCH --job-name=weft\n#SBATCH --output=/dev/null\n{0}"
      "exec {1} batch-task {2} {3} >>{2}.{3}.log 2>&1\n",
      memory_directive(job, request), shell_quoted(os::executable_path().string()),
      shell_quoted(file.string()), task ? std::to_string(*task) : "\"$SLURM_ARRAY_TASK_ID\"");
  fs::path script = file.string() + (task ? fmt::format(".{}.sh", *task) : ".sh");
  replace_file(script, std::as_bytes(std::span(text)), file.parent_path());
  return script;
}

std::string last_line_of(const fs::path& file) {
  std::ifstream in(file);
  std::string last;
  for (std::string line; std::getline(in, line);) last = line;
  return last;
}

// The names of the answers that are awaited, each with the task that owes it.
using Awaited = std::map<std::string, size_t>;

Awaited answers_to(const FarmJob& job) {
  if (job.backend.empty()) return {{kBackendAnswer, 0}};
  Awaited awaited;
  for (size_t task = 0; task < job.shards.size(); ++task) {
    for (const FarmMaterial& material : job.shards[task]) awaited[material.key] = task;
  }
  return awaited;
}

class Round {
 public:
  Round(const FarmJob& job, const fs::path& file, const SlurmSite& site, const FarmOptions& options,
        const BuildEvents& events, const AnswerTaker& take)
      : file_(file),
        awaited_(answers_to(job)),
        options_(options),
        events_(events),
        take_(take),
        tasks_(site, events.note) {
    tasks_.submit(job.shards.size(), [&](std::optional<size_t> task) {
      if (events_.interrupted()) throw Interrupted();
      return write_script(job, file, site.request, task);
    });
    events_.note(fmt::format("submitted Slurm job {}, of {} tasks", tasks_.ids(), job.shards.size()));
  }

  std::map<std::string, std::string> run() {
    wait_for_tasks();
    const Clock::time_point ended = Clock::now();
    const auto may_yet_come = [&](const Awaited::value_type& answer) { return !died(answer.second); };
    while (std::ranges::any_of(awaited_, may_yet_come) &&
           Clock::now() - ended < Seconds(options_.latency_seconds)) {
      pause(ended);
      collect();
    }
    std::map<std::string, std::string> reasons;
    for (const auto& [name, task] : awaited_) reasons[name] = explain(task);
    return reasons;
  }

 private:
  [[nodiscard]] bool died(size_t task) const {
    return !tasks_.end_of(task).empty() && tasks_.end_of(task) != "COMPLETED";
  }

  void wait_for_tasks() {
    const Clock::time_point start = Clock::now();
    std::string shown;
    for (Clock::time_point heard = start; !tasks_.ended(); collect()) {
      pause(start);
      const std::optional<std::string> complaint = tasks_.refresh();
      const std::string status = complaint.value_or(tasks_.status());
      if (std::exchange(shown, status) != status && !tasks_.ended())
        events_.note(fmt::format("Slurm job {}: {}", tasks_.ids(), status));
      if (!complaint) heard = Clock::now();
      if (complaint && Clock::now() - heard > kLongestSilence)
        throw std::runtime_error(
            fmt::format("Slurm no longer answers about job {}: {}", tasks_.ids(), *complaint));
    }
  }

  // A short job is noticed soon, and a long one does not pester the controller.
  void pause(Clock::time_point since) const {
    const Seconds length = std::clamp(Seconds(Clock::now() - since) / 10, Seconds(0.2), Seconds(15));
    for (const auto until = Clock::now() + length; Clock::now() < until;) {
      if (events_.interrupted()) throw Interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

  // Lists the folder, since asking for a name too early would leave its absence in an NFS client's cache.
  void collect() {
    for (const fs::path& file : entries_if_any(answers_folder(file_.parent_path()))) {
      const std::string name = file.filename().string();
      std::optional<Entry> entry = awaited_.contains(name) ? read_entry(file, name) : std::nullopt;
      if (!entry) continue;
      awaited_.erase(name);
      take_(name, std::move(*entry));
      std::error_code ignored;
      fs::remove(file, ignored);
    }
  }

  [[nodiscard]] std::string explain(size_t task) const {
    const fs::path log = fmt::format("{}.{}.log", file_.string(), task);
    std::string text = fmt::format("Slurm task {} ", tasks_.id_of(task));
    text += died(task) ? "ended as " + tasks_.end_of(task)
                       : fmt::format("ended, and no result showed within {} s", options_.latency_seconds);
    if (!os::stamp_of(log))
      return text + "; it left no log, so check that the nodes can write to the output folder";
    const std::string last = last_line_of(log);
    return last.empty() ? text : fmt::format("{}; {} ends: {}", text, log.string(), last);
  }

  const fs::path& file_;
  Awaited awaited_;
  const FarmOptions& options_;
  const BuildEvents& events_;
  const AnswerTaker& take_;
  SlurmTasks tasks_;
};

}  // namespace

std::map<std::string, std::string> run_round(const FarmJob& job, const fs::path& file, const SlurmSite& site,
                                             const FarmOptions& options, const BuildEvents& events,
                                             const AnswerTaker& take) {
  write_job(file, job);
  return Round(job, file, site, options, events, take).run();
}

}  // namespace weft::batch
