#include "pipeline/batch/farm/slurm.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <system_error>
#include <utility>

#include "formats/notes.h"
#include "material/roles.h"
#include "platform/processes.h"

namespace weft::batch {
namespace {

constexpr size_t kMostArrayTasks = 1000;
// Each is a request to the controller, which an array is only once.
constexpr size_t kMostSingleJobs = 64;

os::ProgramResult run_slurm_command(const std::vector<std::string>& words) {
  try {
    // These are a user's own filters and formats, which would hide the job, or stand for what
    // SbatchRequest leaves out.
    os::ProgramResult result = os::run_program(words, [](std::string_view variable) {
      return variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_") ||
             variable.starts_with("SCONTROL_") || variable == "SBATCH_ARRAY_INX" || variable == "SBATCH_WAIT";
    });
    result.errors.erase(result.errors.find_last_not_of('\n') + 1);
    return result;
  } catch (const std::system_error& error) {
    refuse(words.front(),
           fmt::format("cannot run: {}; --slurm needs Slurm's commands on the PATH", error.code().message()));
  }
}

bool says(const os::ProgramResult& result, std::string_view words) {
  return result.errors.find(words) != std::string::npos;
}

bool is_final_state(std::string_view state) {
  constexpr std::string_view kFinal[] = {"COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT", "NODE_FAIL",
                                         "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "REVOKED", "OUT_OF_MEMORY"};
  return std::ranges::count(kFinal, state) > 0;
}

// max_array_tasks is one of the SchedulerParameters, which have commas between them.
size_t site_array_limit() {
  std::string text = lower_case(run_slurm_command({"scontrol", "show", "config"}).output);
  std::ranges::replace(text, '=', ' ');
  std::ranges::replace(text, ',', ' ');
  std::istringstream settings(text);
  size_t least = kMostArrayTasks;
  for (std::string word; settings >> word;) {
    size_t limit = 0;
    if ((word == "maxarraysize" || word == "max_array_tasks") && settings >> limit)
      least = std::min(least, limit);
  }
  return least;
}

}  // namespace

SlurmSite::SlurmSite(SbatchRequest asked) : request(std::move(asked)) {
  const size_t array_limit = site_array_limit();
  has_arrays = array_limit > 0;
  // Only an array can be throttled.
  const size_t single_jobs = std::min(kMostSingleJobs, request.most_at_once.value_or(SIZE_MAX));
  most_tasks = std::min(request.most_tasks, has_arrays ? array_limit : single_jobs);
}

bool SlurmSite::lower_limits(size_t refused) {
  most_tasks = std::max<size_t>(refused / 2, 1);
  return refused > 1 || std::exchange(has_arrays, false);
}

std::string shell_quoted(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

void SlurmTasks::submit(size_t count, const ScriptWriter& write_script) {
  ends_.resize(count);
  if (!site_.has_arrays) {
    for (size_t task = 0; task < count; ++task) submit_job(write_script(task), "");
    return;
  }
  const std::optional<size_t> throttle = site_.request.most_at_once;
  submit_job(write_script(std::nullopt),
             fmt::format("0-{}{}", count - 1, throttle ? fmt::format("%{}", *throttle) : ""));
}

void SlurmTasks::submit_job(const std::filesystem::path& script, const std::string& indexes) {
  // First, since a stray word among the user's would end sbatch's options.
  std::vector<std::string> words{"sbatch", "--parsable"};
  if (!indexes.empty()) words.push_back("--array=" + indexes);
  words.insert(words.end(), site_.request.arguments.begin(), site_.request.arguments.end());
  // Jobs are asked about together, so they must not go to whichever cluster is free.
  words = on_cluster(std::move(words));
  words.push_back(script.string());
  const os::ProgramResult result = run_slurm_command(words);
  std::string id;
  // A site's wrapper may print lines of its own.
  std::istringstream lines(result.output);
  for (std::string line; result.succeeded && std::getline(lines, line);) {
    const size_t end = std::min(line.find(';'), line.size());
    if (end == 0 || line.find_first_not_of("0123456789") < end) continue;
    id = line.substr(0, end);
    cluster_ = line.substr(std::min(end + 1, line.size()));
  }
  if (!id.empty()) return ids_.push_back(id);
  const std::string message = "Slurm did not take the job: " + result.errors + result.output;
  if (says(result, "Invalid job array specification") || says(result, "MaxSubmitJob") ||
      says(result, "GrpSubmitJob"))
    throw TooManyTasks(message);
  find_jobs_of(script);
  throw std::runtime_error(message);
}

// A busy controller can queue a job, and answer too late for sbatch to say so.
void SlurmTasks::find_jobs_of(const std::filesystem::path& script) {
  std::istringstream lines(
      run_slurm_command(on_cluster({"squeue", "--noheader", "--all", "--me", "--format=%F %o"})).output);
  for (std::string id, command; lines >> id && std::getline(lines >> std::ws, command);) {
    if (command == script.string() && std::ranges::count(ids_, id) == 0) ids_.push_back(id);
  }
}

SlurmTasks::~SlurmTasks() {
  // That squeue shows nothing is no proof: a site can hide jobs.
  if (ids_.empty() || std::ranges::count(ends_, "") == 0) return;
  std::vector<std::string> words = on_cluster({"scancel"});
  words.insert(words.end(), ids_.begin(), ids_.end());
  std::string cause;
  try {
    const os::ProgramResult result = run_slurm_command(words);
    if (result.succeeded || ended_) return;
    cause = result.errors;
  } catch (const std::exception& error) {
    cause = error.what();
  }
  note_(
      fmt::format("Slurm job {} may still be queued, so run `{}`: {}", ids(), fmt::join(words, " "), cause));
}

std::string SlurmTasks::ids() const { return fmt::format("{}", fmt::join(ids_, ",")); }

std::string SlurmTasks::id_of(size_t task) const {
  return site_.has_arrays ? fmt::format("{}_{}", ids_.front(), task) : ids_[task];
}

std::vector<std::string> SlurmTasks::on_cluster(std::vector<std::string> words) const {
  if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
  return words;
}

// Past the last task if `word` names none.
size_t SlurmTasks::task_named(const std::string& word) const {
  if (!site_.has_arrays) return static_cast<size_t>(std::ranges::find(ids_, word) - ids_.begin());
  size_t task = 0;
  return std::istringstream(word) >> task ? task : SIZE_MAX;
}

std::optional<std::string> SlurmTasks::refresh() {
  // Not sacct, which many sites do not run.
  const os::ProgramResult result = run_slurm_command(
      on_cluster({"squeue", "--noheader", "--all", "--array", "--states=all", "--jobs=" + ids(),
                  site_.has_arrays ? "--format=%T %K %r" : "--format=%T %i %r"}));
  if (!result.succeeded && !says(result, "Invalid job id")) return result.errors;
  size_t waiting = 0;
  size_t running = 0;
  std::string cause;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string state;
    std::string name;
    if (!(words >> state >> name) || state == "CLUSTER:") continue;
    if (state == "PENDING") std::getline(words >> std::ws, cause);
    if (!is_final_state(state)) ++(state == "PENDING" ? waiting : running);
    if (const size_t task = task_named(name); task < ends_.size())
      ends_[task] = is_final_state(state) ? state : "";
  }
  ended_ = waiting + running == 0;
  status_ = fmt::format("{} running, {} waiting", running, waiting);
  if (!cause.empty() && cause != "None") status_ += fmt::format(" ({})", cause);
  return std::nullopt;
}

}  // namespace weft::batch
