#include "pipeline/batch/farm/farm_task.h"

#include <fmt/core.h>

#include <cstdlib>
#include <thread>

#include "pipeline/batch/builder.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "pipeline/batch/farm/farm_job.h"
#include "platform/environment.h"
#include "platform/staging.h"
#include "platform/threads.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

// Not every site confines a task to the cores that it was given.
int allotted_cores() {
  const std::string count = os::environment_variable("SLURM_CPUS_ON_NODE").value_or("");
  return std::clamp<int>(std::atoi(count.c_str()), 0, std::thread::hardware_concurrency());
}

class FarmTask {
 public:
  FarmTask(const fs::path& job_file, const OptionParser& parser,
           const std::function<void(const std::string&)>& log)
      : folder_(job_file.parent_path()), job_(read_job(job_file)), parser_(parser), log_(log) {}

  void run(size_t shard, const std::function<bool()>& interrupted) {
    encoder::DeviceChoice choice = encoder::choose_devices(job_.device, SIZE_MAX);
    for (const std::string& warning : choice.warnings) log_(warning);
    const encoder::TrainingDevice first = choice.devices.front();
    if (job_.backend.empty()) {
      return answer(kBackendAnswer,
                    {{{"name", first.name}, {"identity", first.identity}, {"why_cpu", choice.why_cpu}}, {}});
    }
    std::erase_if(choice.devices, [&](const auto& device) { return device.identity != job_.backend; });
    if (choice.devices.empty()) {
      throw std::runtime_error(
          fmt::format("this node has the back end {}, not {}; ask Slurm for nodes of one kind",
                      first.identity, job_.backend));
    }
    with_threads(allotted_cores(), [&] { find_items(job_.shards.at(shard)); });
    build({choice.devices, allotted_cores(), job_.memory}, interrupted);
  }

 private:
  void answer(const std::string& name, const Entry& entry) const {
    replace_file(answers_folder(folder_) / name, seal_entry(name, entry), folder_);
  }

  void answer_failure(const Digest& key, const std::string& error) const {
    log_(error);
    answer(key, {{{"error", error}}, {}});
  }

  void find_items(const std::vector<FarmMaterial>& shard) {
    std::map<size_t, std::map<fs::path, const FarmMaterial*>> by_source;
    for (const FarmMaterial& material : shard) by_source[material.source][material.output] = &material;
    for (auto& [source, wanted] : by_source) {
      const std::string error = find_in_source(job_.sources.at(source), wanted);
      for (const auto& [output, material] : wanted) {
        const std::string changed =
            output.stem().string() + ": its source changed after the job was submitted; run again";
        answer_failure(material->key, error.empty() ? changed : error);
      }
    }
  }

  // Takes each material that it finds unchanged out of `wanted`. Returns what went wrong, if that is known.
  std::string find_in_source(const TreeSource& source, std::map<fs::path, const FarmMaterial*>& wanted) {
    std::map<fs::path, std::shared_ptr<const MaterialOptions>> options;
    for (const auto& [output, material] : wanted)
      options[output.parent_path() / output.stem()] =
          std::make_shared<MaterialOptions>(parser_.parse(material->options));
    const auto choose = [&](const fs::path& output, const auto&) {
      return options.contains(output) ? options.at(output) : nullptr;
    };
    std::string error;
    try {
      for (Item& item : describe(job_.root, std::make_shared<TreeSource>(source), choose, index_).items) {
        make_key(item, index_);
        item.key.backend = job_.backend;
        if (!item.material.error.empty()) error = item.material.error;
        if (!item.material.error.empty() || item.key.digest() != wanted.at(item.output)->key) continue;
        wanted.erase(item.output);
        items_.push_back(std::move(item));
      }
    } catch (const std::runtime_error& failure) {
      error = failure.what();
    }
    return error;
  }

  void build(const Machine& machine, const std::function<bool()>& interrupted) {
    const Cache cache(job_.cache);
    BuildEvents events;
    events.interrupted = interrupted;
    events.failed = [&](const Item& item, const std::string& error) {
      answer_failure(item.key.digest(), error);
    };
    events.made = [&](const Item& item, const Made& made) {
      try {
        // So that the work outlives a batch that is killed.
        if (made.seconds) cache.store(item.key.digest(), made.entry);
      } catch (const WriteError& error) {
        log_(error.what());
      }
      Entry timed = made.entry;
      if (made.seconds) timed.facts["seconds"] = *made.seconds;
      answer(item.key.digest(), timed);
      log_("finished " + item.output.string());
    };
    std::vector<Item*> items(items_.size());
    std::ranges::transform(items_, items.begin(), [](Item& item) { return &item; });
    build_locally(items, job_.root, machine, cache, events);
  }

  fs::path folder_;
  FarmJob job_;
  const OptionParser& parser_;
  const std::function<void(const std::string&)>& log_;
  FileIndex index_;
  std::vector<Item> items_;
};

}  // namespace

void run_farm_task(const fs::path& job_file, size_t shard, const OptionParser& parser,
                   const std::function<void(const std::string&)>& log,
                   const std::function<bool()>& interrupted) {
  FarmTask(job_file, parser, log).run(shard, interrupted);
}

}  // namespace weft::batch
