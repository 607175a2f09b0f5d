#include "pipeline/batch/batch.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

#include <chrono>

#include "import/gltf/model.h"
#include "import/input.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "pipeline/batch/farm/farm.h"
#include "pipeline/batch/ledger.h"
#include "pipeline/batch/plan/plan.h"
#include "pipeline/batch/plan/workload.h"
#include "pipeline/batch/stale_outputs.h"
#include "pipeline/output_kinds.h"
#include "platform/folders.h"
#include "platform/outputs.h"
#include "platform/staging.h"
#include "platform/threads.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

fs::path model_output(const TreeSource& model) { return model.output_folder() / model.path.filename(); }

class Batch {
 public:
  Batch(const BatchRequest& request, const BatchObserver& observer)
      : request_(request),
        observer_(observer),
        result_{request.input, request.output, request.dry_run},
        outputs_(request.output, request.input, index_, request.replace),
        ledger_(request, outputs_, observer, result_),
        machine_{{}, request.threads, request.memory} {}

  BatchResult run(const OptionParser& parser) && {
    check_request();
    if (!request_.rehash) index_.load(index_file());
    with_threads(request_.farm ? 0 : request_.threads, [&] {
      outputs_.read_records();
      plan_ = make_plan(request_.input, {request_.output, request_.cache}, parser, request_.options, index_,
                        [this](const fs::path& source) { return outputs_.built_from(source); });
      for (const std::string& warning : plan_.warnings) ledger_.warn(warning);
      choose_backend();
      // Before the rest: where letter case is ignored, an old name can mean a new output.
      review_outputs();
      look_up(own_items());
    });
    const std::vector<Item*> work = ledger_.list_work();
    if (request_.dry_run) return std::move(result_);
    if (!work.empty()) build(work);
    if (request_.writes_models && !request_.shard) {
      for (const auto& model : plan_.models) noting_errors([&] { write_model_of(*model); });
    }
    write_pages();
    sweep_staging(outputs_.staging());
    sweep_staging(Cache(request_.cache).staging());
    return std::move(result_);
  }

 private:
  [[nodiscard]] fs::path index_file() const { return outputs_.state() / "file-index"; }

  void noting_errors(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      result_.errors.emplace_back(error.what());
    }
  }

  void check_request() const {
    std::error_code missing;
    for (const fs::path& folder : {request_.output, request_.cache}) {
      if (fs::exists(folder, missing) && !fs::is_directory(folder, missing))
        refuse(folder.string(), "is not a folder; name one, or a place for a new one");
    }
    if (request_.writes_models && fs::equivalent(request_.input, request_.output, missing))
      refuse(request_.output.string(),
             "is the input, where the written models would count as sources; give -o another folder");
    if (request_.html && !request_.dry_run) Outputs({}, request_.replace).check(*request_.html, kPageOutput);
  }

  void choose_backend() {
    if (!request_.farm) {
      result_.devices = encoder::choose_devices(request_.device, SIZE_MAX);
      for (const std::string& warning : result_.devices.warnings) ledger_.warn(warning);
      machine_.devices = result_.devices.devices;
      return;
    }
    Farm& farm = farm_.emplace(request_.input, request_.cache, outputs_.state() / "jobs", *request_.farm,
                               machine_, ledger_.events());
    const bool guesses = request_.dry_run && farm.must_ask_a_node(request_.device);
    if (guesses)
      ledger_.warn("--dry-run submits no job to learn the nodes' back end, so it takes it for the CPU");
    result_.devices = farm.pin_backend(guesses ? encoder::DeviceRequest{encoder::DeviceRequest::Kind::cpu}
                                               : request_.device);
    if (!result_.devices.why_cpu.empty())
      ledger_.warn("the nodes train on the CPU: " + result_.devices.why_cpu);
  }

  std::vector<Item*> own_items() {
    const Shard shard = request_.shard.value_or(Shard());
    if (shard.index == 0) {
      for (const BadSource& bad : plan_.bad_sources)
        result_.rows.push_back(
            {bad.path.filename().string(), bad.path, {}, Row::Status::failed, {}, bad.error});
    }
    std::vector<Item*> items(plan_.items.size());
    std::ranges::transform(plan_.items, items.begin(), [](Item& item) { return &item; });
    // Every item is split, not just those left to do, so that shards agree whenever they start.
    items = split_into_shards(items, shard.count)[shard.index];
    std::ranges::sort(items);
    return items;
  }

  void look_up(const std::vector<Item*>& items) {
    ledger_.open(items);
    tbb::parallel_for_each(items, [&](Item* item) {
      if (observer_.interrupted()) return;
      spare_last_good_output(*item);
      make_key(*item, index_);
      ledger_.look_up(*item);
    });
    if (!request_.dry_run)
      index_.save(index_file(), outputs_.staging(), !request_.shard && !observer_.interrupted());
    if (observer_.interrupted()) throw Interrupted();
  }

  void build(const std::vector<Item*>& work) {
    Outputs({}).check(index_file(), {});
    try {
      if (farm_) return farm_->build(work);
      observer_.training(result_.devices);
      build_locally(work, request_.input, machine_, Cache(request_.cache), ledger_.events());
    } catch (const Interrupted&) {
      if (!ledger_.out_of_space()) throw;
      ledger_.fail_unsettled("not built, since the disk is full; free some space, and run again");
    }
  }

  // A manifest that cannot be read may leave its images to be built by their names, under its own.
  void spare_last_good_output(Item& item) const {
    const Record* record = plan_.bad_sources.empty() ? nullptr : outputs_.record_of(item.output);
    if (record == nullptr || record->recovered || record->source == item.source->path) return;
    if (plan_.bad_source_over(record->source) == nullptr || !item.material.error.empty()) return;
    item.material.error = fmt::format("is not replaced, since it was built from {}, which cannot be read now",
                                      (request_.input / record->source).string());
  }

  void review_outputs() {
    std::vector<fs::path> expected{kIndexPage};
    for (const Item& item : plan_.items) expected.push_back(item.output);
    // Even without --gltf, since their sources are not gone.
    for (const auto& model : plan_.models) expected.push_back(model_output(*model));
    if (const auto damage = outputs_.recover_records(expected, !request_.dry_run)) ledger_.warn(*damage);
    if (request_.shard) return;
    for (const std::string& warning :
         settle_stale_outputs(request_, plan_, std::move(expected), outputs_, result_))
      ledger_.warn(warning);
  }

  void write_model_of(const TreeSource& source) {
    Notes repeated;
    GltfModel model = read_model(request_.input / source.path, repeated);
    std::vector<MaterialSource> sets = model_materials(model, repeated);
    make_all_names_unique(sets);
    std::vector<fs::path> files(sets.size());
    std::ranges::transform(sets, files.begin(), [&](const MaterialSource& set) {
      return request_.output / source.output_folder() / (safe_file_name(set.name) + ".weft");
    });
    const auto lacks_file = [&](const Row& row) { return row.facts.is_null() && row.source == source.path; };
    if (std::ranges::any_of(result_.rows, lacks_file)) return;
    // It keeps its extension, so it stays one file.
    const fs::path output = model_output(source);
    outputs_.put({output, source.path},
                 write_model(model, sets, files, request_.output / output).front().bytes);
    result_.models.push_back(output);
  }

  void write_pages() {
    const std::string page = index_page(result_);
    const FileBytes bytes = std::as_bytes(std::span(page));
    try {
      if (!request_.shard) outputs_.put({kIndexPage, {}}, bytes);
    } catch (const WriteError& error) {
      result_.errors.emplace_back(error.what());
    } catch (const std::runtime_error& foreign) {
      ledger_.warn(foreign.what());
    }
    if (!request_.html) return;
    noting_errors([&] {
      Outputs copy({}, request_.replace);
      copy.stage(*request_.html, bytes, kPageOutput);
      copy.commit();
    });
  }

  const BatchRequest& request_;
  const BatchObserver& observer_;
  BatchResult result_;
  FileIndex index_;
  OutputTree outputs_;
  Ledger ledger_;
  Machine machine_;
  Plan plan_;
  std::optional<Farm> farm_;
};

}  // namespace

BatchResult run_batch(const BatchRequest& request, const OptionParser& parser,
                      const BatchObserver& observer) {
  const auto start = std::chrono::steady_clock::now();
  BatchResult result = Batch(request, observer).run(parser);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace weft::batch
