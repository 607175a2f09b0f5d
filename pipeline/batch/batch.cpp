#include "pipeline/batch/batch.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "import/gltf/model.h"
#include "import/input.h"
#include "pipeline/batch/budget/budget.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "pipeline/batch/farm/farm.h"
#include "pipeline/batch/ledger.h"
#include "pipeline/batch/page/comparisons.h"
#include "pipeline/batch/page/index_page.h"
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
    with_threads(planning_threads(), [&] {
      result_.cores = request_.threads > 0 ? request_.threads : tbb::this_task_arena::max_concurrency();
      plan_tree(parser);
    });
    if (request_.budget) share_budget(parser);
    if (request_.plan_only) return std::move(*this).end_with_plan();
    with_threads(planning_threads(), [&] {
      // Before the rest: where letter case is ignored, an old name can mean a new output.
      review_outputs();
      look_up(own_items());
    });
    const std::vector<Item*> work = ledger_.list_work();
    ledger_.show_warnings();
    if (request_.dry_run) return std::move(result_);
    if (!work.empty()) build(work);
    check_budget();
    if (request_.writes_models && !request_.shard) write_models();
    write_pages();
    sweep_staging(outputs_.staging());
    sweep_staging(Cache(request_.cache).staging());
    ledger_.show_warnings();
    return std::move(result_);
  }

 private:
  [[nodiscard]] fs::path index_file() const { return outputs_.state() / "file-index"; }

  [[nodiscard]] int planning_threads() const { return request_.farm ? 0 : request_.threads; }

  void plan_tree(const OptionParser& parser) {
    outputs_.read_records();
    plan_ = make_plan(request_.input, {request_.output, request_.cache}, parser, request_.options, index_,
                      [this](const fs::path& source) { return outputs_.built_from(source); });
    ledger_.take_notes(plan_);
    result_.unused = std::move(plan_.unused);
    sharers_ = merge_shared_sets(plan_.items, index_);
    choose_backend();
    ledger_.show_warnings();
  }

  void make_key_once(Item& item) {
    if (item.key.images.empty()) make_key(item, index_);
  }

  // Every shard plans the whole tree, so that they agree.
  void share_budget(const OptionParser& parser) {
    result_.budget = request_.budget;
    result_.lock = lock_path(request_);
    with_threads(planning_threads(), [&] {
      tbb::parallel_for_each(plan_.items, [&](Item& item) {
        if (!observer_.interrupted()) make_key_once(item);
      });
    });
    if (observer_.interrupted()) throw Interrupted();
    result_.planned_gpu_bytes =
        apply_budget(plan_.items, request_, parser, observer_, ledger_,
                     [this](const auto& items, const auto& events) { train(items, events); });
  }

  BatchResult end_with_plan() && {
    for (const BadSource& bad : plan_.bad_sources) result_.errors.push_back(bad.error);
    for (const Item& item : plan_.items) {
      if (!item.material.error.empty()) result_.errors.push_back(item.material.error);
    }
    result_.plan_only = true;
    index_.save(index_file(), outputs_.staging(), false);
    ledger_.show_warnings();
    return std::move(result_);
  }

  // A floor can take more on one back end than on the one that the lock file was made with.
  void check_budget() {
    const uint64_t taken = result_.total("gpu_bytes");
    if (!request_.budget || taken <= *request_.budget) return;
    result_.errors.push_back(
        fmt::format("--budget: the materials take {} bytes more than {} allows; add --replan",
                    taken - *request_.budget, result_.lock.string()));
  }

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
      for (const std::string& warning : result_.devices.warnings)
        ledger_.warn(NoteCode::device, "--device", warning);
      machine_.devices = result_.devices.devices;
      return;
    }
    Farm& farm = farm_.emplace(request_.input, request_.cache, outputs_.state() / "jobs", *request_.farm,
                               machine_, ledger_.events());
    const bool guesses = request_.dry_run && farm.must_ask_a_node(request_.device);
    if (guesses)
      ledger_.warn(NoteCode::device, "--dry-run",
                   "submits no job to learn the nodes' back end, so it takes it for the CPU");
    result_.devices = farm.pin_backend(guesses ? encoder::DeviceRequest{encoder::DeviceRequest::Kind::cpu}
                                               : request_.device);
    if (!result_.devices.why_cpu.empty())
      ledger_.warn(NoteCode::device, "the nodes train on the CPU", result_.devices.why_cpu);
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
    if (!request_.shard) return items;
    // Every item is split, not just those left to do, so that shards agree whenever they start.
    items = split_into_shards(items, shard.count)[shard.index];
    std::ranges::sort(items);
    return items;
  }

  void look_up(const std::vector<Item*>& items) {
    ledger_.open(items, sharers_);
    tbb::parallel_for_each(items, [&](Item* item) {
      if (observer_.interrupted()) return;
      spare_last_good_output(*item);
      make_key_once(*item);
      ledger_.look_up(*item);
    });
    if (!request_.dry_run)
      index_.save(index_file(), outputs_.staging(), !request_.shard && !observer_.interrupted());
    if (observer_.interrupted()) throw Interrupted();
  }

  void train(const std::vector<Item*>& work, const BuildEvents& events) {
    Outputs({}).check(index_file(), {});
    if (farm_) return farm_->build(work, events);
    if (!std::exchange(has_trained_, true)) observer_.training(result_.devices);
    build_locally(work, request_.input, machine_, Cache(request_.cache), events);
  }

  void build(const std::vector<Item*>& work) {
    try {
      train(work, ledger_.events());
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
    for (const auto& model : plan_.models) {
      expected.push_back(model_output(*model));
      expected.push_back(model_output(*model) += ".bin");
    }
    if (const auto damage = outputs_.recover_records(expected, !request_.dry_run))
      ledger_.warn(NoteCode::damaged_records, (outputs_.state() / "records").string(), *damage);
    if (request_.shard) return;
    const Notes notes = settle_stale_outputs(request_, plan_, std::move(expected), outputs_, result_);
    for (const Note& note : notes.all) ledger_.warn(note.code, note.subject, note.text);
  }

  void write_models() {
    std::map<fs::path, const Item*> written;
    for (const Row& row : result_.rows) {
      if (!row.facts.is_null()) written[row.output] = nullptr;
    }
    for (const Item& item : plan_.items) {
      if (!written.contains(item.output)) continue;
      written[item.output] = &item;
      for (const Sharer& sharer : sharers_[item.output]) written[sharer.output] = &item;
    }
    for (const auto& model : plan_.models) noting_errors([&] { write_model_of(*model, written); });
  }

  // `written` has the item that serves each material, by the output that is named for that.
  void write_model_of(const TreeSource& source, const std::map<fs::path, const Item*>& written) {
    Notes repeated;
    GltfModel model = read_model(request_.input / source.path, repeated);
    std::vector<MaterialSource> sets = model_materials(model, repeated);
    make_all_names_unique(sets);
    std::vector<fs::path> files;
    for (MaterialSource& set : sets) {
      const auto found = written.find(source.output_folder() / (safe_file_name(set.name) + ".weft"));
      if (found == written.end()) return;
      files.push_back(request_.output / found->second->output);
      // A shared file has the other model's names for its maps.
      if (found->first != found->second->output) set = found->second->material;
    }
    const fs::path output = model_output(source);
    const Originals originals = request_.strips_textures ? Originals::strip : Originals::keep;
    for (const ModelFile& file : write_model(model, sets, files, request_.output / output, originals))
      outputs_.put({output.parent_path() / file.path.filename(), source.path}, file.bytes);
    result_.models.push_back(output);
  }

  void write_pages() {
    if (!request_.shard) {
      with_threads(planning_threads(),
                   [&] { update_comparisons(request_, plan_.items, observer_, result_); });
      write_index();
    }
    if (!request_.html) return;
    noting_errors([&] {
      const std::string page = index_page(result_, request_.html->parent_path());
      Outputs copy({}, request_.replace);
      copy.stage(*request_.html, std::as_bytes(std::span(page)), kPageOutput);
      copy.commit();
    });
  }

  void write_index() {
    const std::string page = index_page(result_, request_.output);
    try {
      outputs_.put({kIndexPage, {}}, std::as_bytes(std::span(page)));
    } catch (const WriteError& error) {
      result_.errors.emplace_back(error.what());
    } catch (const std::runtime_error& foreign) {
      ledger_.warn(NoteCode::kept_file, "the index", foreign.what());
    }
  }

  const BatchRequest& request_;
  const BatchObserver& observer_;
  BatchResult result_;
  FileIndex index_;
  OutputTree outputs_;
  Ledger ledger_;
  Machine machine_;
  Plan plan_;
  Sharers sharers_;
  std::optional<Farm> farm_;
  bool has_trained_ = false;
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
