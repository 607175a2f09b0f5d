#include "pipeline/compress/compress.h"

#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "codes/decoded_file.h"
#include "import/input.h"
#include "material/roles.h"
#include "pipeline/codegen/pack.h"
#include "pipeline/compress/block_plan.h"
#include "pipeline/compress/depfile.h"
#include "pipeline/compress/model_output.h"
#include "pipeline/output_kinds.h"
#include "platform/folders.h"
#include "platform/limits.h"
#include "platform/outputs.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> output_files(const Input& input, const fs::path& output) {
  const bool names_a_file = lower_case(output.extension().string()) == ".weft";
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

MaterialResult measure(const Material& material, const encoder::Encoded& encoded) {
  const encoder::DecodedFile decoded(encoded.file);
  MaterialResult result;
  result.name = material.name;
  result.width = material.width;
  result.height = material.height;
  result.shape = decoded.model().shape_name;
  result.bytes = encoded.file.size();
  result.gpu_bytes = weft_gpu_bytes(decoded.model());
  result.bcn_bytes = bc7_set_bytes(decoded.model());
  result.target_met = encoded.missed_targets.empty();
  result.mip_psnr = {encoded.quality.psnr};
  for (int mip = 1; mip < decoded.model().mip_count(); ++mip) {
    result.mip_psnr.push_back(encoder::measure_mip(material, decoded, mip).psnr);
  }
  const encoder::MipQuality& top = encoded.quality;
  for (size_t m = 0; m < material.maps.size(); ++m) {
    result.maps.push_back(
        {material.maps[m].name, top.map_psnr[m], top.angular_errors[m], top.flipped_shares[m]});
  }
  return result;
}

// Headers overstate the channels, as grey is often saved as RGB. So this refuses only what cannot fit
// with one channel a map, and the encoder checks again once it knows.
void check_memory(const MaterialSource& source, const encoder::EncodeOptions& options) {
  const auto needed = [&](int channels) {
    return source.load_bytes + encoder::estimate_memory(source.width, source.height, channels, options);
  };
  const uint64_t available = std::min(options.memory_limit, os::available_memory());
  if (needed(static_cast<int>(source.maps.size())) > available) {
    encoder::require_memory(needed(source.channel_estimate), available);
  }
}

encoder::Encoded encode_with_layouts(const Material& material, encoder::EncodeOptions options,
                                     const std::vector<container::Layout>& layouts) {
  if (layouts.empty()) return encoder::encode(material, options);
  options.extras.emplace_back([&](const container::Model& plan) {
    return std::vector<encoder::ExtraSection>{{{}, 0, layout_bytes(plan, layouts), {}}};
  });
  encoder::Encoded encoded = encoder::encode(material, options);
  encoded.file = with_layouts(encoded.file, layouts);
  return encoded;
}

class Compression {
 public:
  Compression(const CompressRequest& request, const CompressObserver& observer)
      : request_(request),
        observer_(observer),
        input_(resolve_input(request.inputs, request.options.input)),
        outputs_(input_.files, request.replace) {}

  Compressed run() {
    for (const std::string& warning : input_.warnings) warn(warning);
    const std::vector<fs::path> files = output_files(input_, request_.output);
    if (request_.depfile) depfile_.emplace(request_, input_, files);
    for (const fs::path& file : files) outputs_.check(file, kWeftOutput);
    if (request_.gltf_output) {
      if (!input_.is_model()) throw std::runtime_error("--gltf needs one glTF model as the input");
      // Tried now so that a fault shows before training, and staged afterwards so that a kill leaves nothing.
      stage_model(input_, files, *request_.gltf_output, outputs_);
      outputs_.discard();
    }
    for (size_t m = 0; m < files.size(); ++m) try_material(input_.materials[m], files[m]);
    if (request_.gltf_output && result_.materials.size() == files.size()) {
      stage_model(input_, files, *request_.gltf_output, outputs_);
      outputs_.commit();
      result_.model = request_.gltf_output;
    }
    if (depfile_ && result_.errors.empty()) depfile_->write();
    return std::move(result_);
  }

 private:
  void warn(const std::string& warning) {
    result_.warnings.push_back(warning);
    observer_.warning(warning);
  }

  void try_material(const MaterialSource& source, const fs::path& file) {
    try {
      write_material(source, file);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      result_.errors.push_back(failure_text(source.name, error));
    }
  }

  void write_material(const MaterialSource& source, const fs::path& file) {
    CompressObserver recording = observer_;
    recording.warning = [this](const std::string& warning) { warn(warning); };
    CompressedMaterial made = compress_material(source, request_.options, recording);
    outputs_.stage(file, std::as_bytes(std::span(made.file)), kWeftOutput);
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
  const CompressObserver& observer_;
  Input input_;
  std::optional<Depfile> depfile_;  // It must outlast the outputs' last use of their folder.
  Outputs outputs_;
  Compressed result_;
};

}  // namespace

CompressedMaterial compress_material(const MaterialSource& source, const CompressOptions& options,
                                     const CompressObserver& observer) {
  const auto start = std::chrono::steady_clock::now();
  const auto stop_if_interrupted = [&] {
    if (observer.interrupted()) throw Interrupted();
  };
  stop_if_interrupted();
  encoder::EncodeOptions encoding = options.encode;
  encoding.progress = [&](std::string_view stage, double done) {
    stop_if_interrupted();
    observer.progress(source.name, stage, done);
  };
  if (source.error.empty()) check_memory(source, encoding);
  std::vector<std::string> warnings;
  LoadedMaterial loaded = load_and_explain(source, warnings);
  Material& material = loaded.material;
  for (std::string& warning : plan_blocks(options.match, material, encoding))
    warnings.push_back(std::move(warning));
  for (const std::string& warning : warnings) observer.warning(warning);
  stop_if_interrupted();
  encoding.memory_limit = std::min(encoding.memory_limit, os::available_memory());
  encoder::Encoded encoded = encode_with_layouts(material, encoding, options.layouts);
  for (const std::string& warning : encoded.warnings)
    observer.warning(fmt::format("{}: {}", source.name, warning));
  MaterialResult result = measure(material, encoded);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return {std::move(encoded.file), std::move(result), std::move(encoded.missed_targets),
          std::move(loaded.notes)};
}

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
