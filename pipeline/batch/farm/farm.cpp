#include "pipeline/batch/farm/farm.h"

#include <fmt/core.h>

#include <random>

#include "pipeline/batch/plan/workload.h"
#include "platform/processes.h"

namespace weft::batch {

namespace fs = std::filesystem;

Farm::Farm(const fs::path& root, const fs::path& cache, const fs::path& jobs, FarmOptions options,
           const Machine& machine, const BuildEvents& events)
    : job_{fs::absolute(root), fs::absolute(cache)},
      folder_(fs::absolute(jobs) / fmt::format("{}-{:08x}", os::process_id(), std::random_device()())),
      options_(std::move(options)),
      sbatch_(read_sbatch_request(options_.sbatch_arguments)),
      memory_(machine.memory),
      events_(events) {
  std::vector<std::string>& arguments = sbatch_.arguments;
  if (machine.threads > 0)
    arguments.insert(arguments.begin(), fmt::format("--cpus-per-task={}", machine.threads));
}

Farm::~Farm() {
  std::error_code ignored;
  if (!keeps_logs_) fs::remove_all(folder_, ignored);
  if (rounds_ > 0) fs::remove(folder_.parent_path(), ignored);
}

fs::path Farm::next_job_file() {
  // Made here, so that the nodes never race to make it.
  std::error_code ignored;
  fs::create_directories(answers_folder(folder_), ignored);
  return folder_ / fmt::format("round{}", ++rounds_);
}

bool Farm::must_ask_a_node(const encoder::DeviceRequest& request) const {
  using Kind = encoder::DeviceRequest::Kind;
  return request.kind == Kind::automatic ? sbatch_.asks_for_cards : request.kind != Kind::cpu;
}

std::map<std::string, std::string> Farm::run(const std::function<FarmJob(size_t)>& make_job,
                                             const AnswerTaker& take) {
  SlurmSite& site = site_ ? *site_ : site_.emplace(sbatch_);
  while (true) {
    const FarmJob job = make_job(std::min(options_.most_shards, site.most_tasks));
    try {
      return run_round(job, next_job_file(), site, options_, events_, take);
    } catch (const TooManyTasks&) {
      if (!site.lower_limits(job.shards.size())) throw;
    }
  }
}

encoder::DeviceChoice Farm::pin_backend(const encoder::DeviceRequest& request) {
  job_.device = {encoder::DeviceRequest::Kind::cpu};
  encoder::DeviceChoice choice = encoder::choose_devices(job_.device);
  encoder::TrainingDevice& device = choice.devices.front();
  FarmJob question = job_;
  question.device = request;
  question.shards.emplace_back();
  const auto take = [&](const std::string&, const Entry& answer) {
    // The vendor alone, since Slurm gives each task other cards.
    device.name = answer.facts.value("name", "");
    device.name.erase(std::min(device.name.find(':'), device.name.size()));
    device.identity = answer.facts.value("identity", "");
    choice.why_cpu = answer.facts.value("why_cpu", "");
  };
  for (int attempt = 0; must_ask_a_node(request); ++attempt) {
    const auto missing = run([&](size_t) { return question; }, take);
    if (missing.empty()) break;
    if (attempt < options_.retries) continue;
    keeps_logs_ = true;
    throw std::runtime_error("no node said which back end it has: " + missing.begin()->second);
  }
  job_.device = encoder::parse_device_request(device.name).value_or(request);
  job_.device.index = request.index;
  job_.backend = device.identity;
  return choice;
}

FarmJob Farm::job_for(const std::vector<Item*>& items, size_t most_shards) const {
  FarmJob job = job_;
  std::map<const TreeSource*, size_t> sources;
  for (const std::vector<Item*>& shard : split_into_shards(items, std::min(items.size(), most_shards))) {
    std::vector<FarmMaterial>& materials = job.shards.emplace_back();
    for (const Item* item : shard) {
      const auto [source, added] = sources.try_emplace(item->source.get(), sources.size());
      if (added) job.sources.push_back(*item->source);
      materials.push_back({source->second, item->output, item->options->values, item->key.digest()});
      job.memory = memory_.value_or(std::max(job.memory, memory_of(*item) / 4 * 5));
    }
  }
  return job;
}

void Farm::build(const std::vector<Item*>& items, const BuildEvents& events) {
  std::map<std::string, Item*> by_key;
  for (Item* item : items) by_key[item->key.digest()] = item;
  const auto take = [&](const std::string& key, Entry entry) {
    const Item& item = *by_key.at(key);
    if (entry.facts.contains("error")) return events.failed(item, entry.facts.value("error", ""));
    std::optional<double> seconds;
    if (entry.facts.contains("seconds")) seconds = entry.facts.value("seconds", 0.0);
    entry.facts.erase("seconds");
    events.made(item, {job_.backend, std::move(entry), seconds});
  };
  std::vector<Item*> left = items;
  for (int attempt = 0; !left.empty(); ++attempt) {
    // Split anew, so that a material that kills its task does not keep taking the same others with it.
    const auto missing = run([&](size_t most_shards) { return job_for(left, most_shards); }, take);
    std::erase_if(left, [&](const Item* item) { return !missing.contains(item->key.digest()); });
    if (!left.empty() && attempt < options_.retries) {
      events_.note(fmt::format("trying {} materials again: {}", left.size(), missing.begin()->second));
      continue;
    }
    keeps_logs_ = !left.empty();
    for (const Item* item : std::exchange(left, {})) events.failed(*item, missing.at(item->key.digest()));
  }
}

}  // namespace weft::batch
