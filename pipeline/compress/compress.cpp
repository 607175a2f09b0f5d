#include "pipeline/compress/compress.h"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <memory>
#include <optional>
#include <utility>

#include "import/input.h"
#include "import/one_material.h"
#include "material/roles.h"
#include "pipeline/compress/depfile.h"
#include "pipeline/compress/material_job.h"
#include "pipeline/compress/model_output.h"
#include "pipeline/output_kinds.h"
#include "platform/folders.h"
#include "platform/limits.h"
#include "platform/outputs.h"
#include "platform/threads.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

bool has_weft_extension(const fs::path& output) { return lower_case(output.extension().string()) == ".weft"; }

Input input_of(const CompressRequest& request) {
  const bool one_file = has_weft_extension(request.output) && !fs::is_directory(request.output);
  return (one_file ? resolve_as_one_material : resolve_input)(request.inputs, request.options.input);
}

std::vector<fs::path> output_files(const Input& input, const fs::path& output) {
  const bool names_a_file = has_weft_extension(output);
  const bool names_a_folder =
      fs::is_directory(output) || !output.has_filename() || (input.is_model() && !names_a_file);
  if (input.materials.size() == 1 && !names_a_folder) return {output};
  if (!names_a_folder && names_a_file) {
    throw std::runtime_error(
        fmt::format("{}: the input has {} materials, such as {} and {}; give -o a folder", output.string(),
                    input.materials.size(), input.materials[0].name, input.materials[1].name));
  }
  std::vector<fs::path> files;
  files.reserve(input.materials.size());
  for (const MaterialSource& source : input.materials)
    files.push_back(output / (safe_file_name(source.name) + ".weft"));
  return files;
}

class Compression {
 public:
  Compression(const CompressRequest& request, const CompressObserver& observer)
      : request_(request),
        options_(request.options),
        observer_(observer),
        input_(input_of(request)),
        outputs_(input_.files, request.replace) {
    observer_.warning = [this, tell = observer.warning](const std::string& warning) {
      result_.warnings.push_back(warning);
      tell(warning);
    };
  }

  Compressed run() {
    for (const std::string& warning : input_.warnings) observer_.warning(warning);
    const std::vector<fs::path> files = output_files(input_, request_.output);
    if (request_.depfile) depfile_.emplace(request_, input_, files);
    for (const fs::path& file : files) outputs_.check(file, kWeftOutput);
    const Originals originals = request_.strips_textures ? Originals::strip : Originals::keep;
    if (request_.gltf_output) {
      if (!input_.is_model()) throw std::runtime_error("--gltf needs one glTF model as the input");
      // Tried now so that a fault shows before training, and staged afterwards so that a kill leaves nothing.
      stage_model(input_, files, *request_.gltf_output, originals, outputs_);
      outputs_.discard();
    }
    write_materials(files);
    if (request_.gltf_output && result_.materials.size() == files.size()) {
      stage_model(input_, files, *request_.gltf_output, originals, outputs_);
      outputs_.commit();
      result_.model = request_.gltf_output;
    }
    if (depfile_ && result_.errors.empty()) depfile_->write();
    return std::move(result_);
  }

 private:
  using Loading = std::future<std::unique_ptr<MaterialJob>>;

  void write_materials(const std::vector<fs::path>& files) {
    std::future<encoder::DeviceChoice> choice = start_choosing();
    Loading next;
    for (size_t m = 0; m < files.size(); ++m) {
      Loading loading =
          next.valid() ? std::exchange(next, {}) : std::async(std::launch::deferred, [&] { return load(m); });
      loading.wait();
      if (choice.valid()) adopt(choice.get());
      try {
        if (m + 1 < files.size() && may_load_beside(input_.materials[m], input_.materials[m + 1]))
          next = start_loading(m + 1);
        write_material(*loading.get(), files[m]);
      } catch (const Interrupted&) {
        throw;
      } catch (const std::exception& error) {
        outputs_.discard();
        result_.errors.push_back(failure_text(input_.materials[m].name, error));
      }
    }
  }

  // If the headers mislead, the right kernels are compiled once the texels are known.
  [[nodiscard]] std::future<encoder::DeviceChoice> start_choosing() const {
    if (!request_.choose_device) return {};
    return std::async(request_.choose_device, [this](const encoder::TrainingDevice& card) {
      card.prepare(likely_plan(input_.materials.front(), request_.options.encode));
    });
  }

  void adopt(const encoder::DeviceChoice& choice) {
    options_.encode.fit.device = choice.devices.front();
    observer_.chose(choice);
  }

  // Training on the CPU leaves no core idle.
  [[nodiscard]] bool may_load_beside(const MaterialSource& training, const MaterialSource& next) const {
    const encoder::EncodeOptions& options = options_.encode;
    // The estimates are rough, and the machine has other work.
    return options.fit.device.processor == encoder::Processor::gpu &&
           likely_memory(training, options) + likely_memory(next, options) <=
               std::min(options.memory_limit, os::available_memory() / 4 * 3);
  }

  [[nodiscard]] std::unique_ptr<MaterialJob> load(size_t index) const {
    auto job = std::make_unique<MaterialJob>(input_.materials[index], options_, observer_);
    job->load();
    return job;
  }

  // Not a task: cancelling one would cut its loops short without a word.
  [[nodiscard]] Loading start_loading(size_t index) const {
    return std::async([this, index, threads = tbb::this_task_arena::max_concurrency()] {
      std::unique_ptr<MaterialJob> job;
      with_threads(threads, [&] { job = load(index); });
      return job;
    });
  }

  void write_material(MaterialJob& job, const fs::path& file) {
    job.train();
    std::future<void> staged =
        std::async([&] { outputs_.stage(file, std::as_bytes(std::span(job.file())), kWeftOutput); });
    CompressedMaterial made = job.score();
    staged.get();
    outputs_.commit();
    made.result.file = file;
    if (const auto shortfall = quality_shortfall(made.result.mip_psnr.front(), request_.options.input)) {
      made.missed_targets.push_back(*shortfall);
      made.result.target_met = false;
    }
    observer_.written(made.result);
    result_.materials.push_back(std::move(made.result));
    for (const std::string& missed : made.missed_targets)
      result_.errors.push_back(fmt::format("{}: {}", file.string(), missed));
  }

  const CompressRequest& request_;
  CompressOptions options_;
  CompressObserver observer_;
  Input input_;
  std::optional<Depfile> depfile_;  // It must outlast the outputs' last use of their folder.
  Outputs outputs_;
  Compressed result_;
};

}  // namespace

std::optional<std::string> quality_shortfall(double psnr, const InputOptions& options) {
  if (!options.least_psnr || psnr >= *options.least_psnr) return std::nullopt;
  return fmt::format("reached {:.2f} dB, below --min-psnr {}; raise its budget, or give it --psnr", psnr,
                     *options.least_psnr);
}

std::string failure_text(std::string_view material, const std::exception& error) {
  const std::string_view cause = dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                                     ? "ran out of memory; free some, or use a smaller size or budget"
                                     : error.what();
  const bool named = cause.find(material) != std::string_view::npos;
  return named ? std::string(cause) : fmt::format("{}: {}", material, cause);
}

Compressed compress(const CompressRequest& request, const CompressObserver& observer) {
  return Compression(request, observer).run();
}

}  // namespace weft
