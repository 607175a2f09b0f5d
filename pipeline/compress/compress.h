#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

#include "encoder/encoder.h"
#include "formats/container/layouts.h"
#include "import/input_options.h"
#include "pipeline/blocks/block_set.h"
#include "pipeline/interrupted.h"
#include "platform/outputs.h"
#include "quality/metrics.h"

namespace weft {

// What a material's file should be.
struct CompressOptions {
  InputOptions input;
  encoder::EncodeOptions encode;
  std::optional<uint64_t> gpu_bytes;  // In place of the encoder's `bpp` and `psnr`.
  std::optional<BlockSet> match;
  std::vector<container::Layout> layouts;
  bool scores_every_mip = true;  // Otherwise only mip 0, which spares a quarter of the decoding.
};

struct CompressRequest {
  std::vector<std::filesystem::path> inputs;
  // A file, or a folder for a model or for several materials.
  std::filesystem::path output;
  std::optional<std::filesystem::path> gltf_output;
  std::optional<std::filesystem::path> depfile;  // Written only if all else is.
  CompressOptions options;
  Replace replace = Replace::ours;
  // If set, it runs on another thread while the first material loads, and its choice replaces the options'.
  std::function<encoder::DeviceChoice(const encoder::CardOpened&)> choose_device{};
  bool strips_textures = false;  // Whether the written model lacks the images that its files replace.
};

struct MapResult {
  std::string name;
  double psnr = 0;
  std::optional<AngularError> angular_error;
  std::optional<double> flipped_share;
};

struct MaterialResult {
  std::string name;
  std::filesystem::path file;
  int width = 0;
  int height = 0;
  std::string shape;  // Empty if there is no network.
  size_t bytes = 0;
  size_t gpu_bytes = 0;
  size_t bcn_bytes = 0;  // What its maps would take on a GPU as the BC7 set.
  std::vector<double> mip_psnr;
  std::vector<MapResult> maps;
  double seconds = 0;
  bool target_met = true;
  std::optional<double> unmapped_share;  // Of mip 0's texels, if it was to discard those.

  [[nodiscard]] double bpp() const { return 8.0 * static_cast<double>(bytes) / width / height; }
};

struct Compressed {
  std::vector<MaterialResult> materials;  // Those that were written.
  std::optional<std::filesystem::path> model;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;  // Materials that failed, and targets that were missed.
};

// Told of each thing as it happens.
struct CompressObserver {
  std::function<void(const encoder::DeviceChoice&)> chose = [](const auto&) {};
  std::function<void(std::string_view material, std::string_view stage, double done)> progress = [](auto...) {
  };
  std::function<void(const std::string&)> warning = [](const auto&) {};
  std::function<void(const MaterialResult&)> written = [](const auto&) {};
  std::function<bool()> interrupted = [] { return false; };
};

struct CompressedMaterial {
  std::vector<uint8_t> file;
  MaterialResult result;  // Its `file` is not set.
  std::vector<std::string> missed_targets;
  Notes notes;  // From loading and training.
};

// Why a material of this quality fails `--min-psnr DB`, if it does.
[[nodiscard]] std::optional<std::string> quality_shortfall(double psnr, const InputOptions& options);

// The message for an exception from work on that material.
[[nodiscard]] std::string failure_text(std::string_view material, const std::exception& error);

// One material's failure does not stop the others. A fault in the request as a whole is thrown, as
// std::runtime_error, before any training.
[[nodiscard]] Compressed compress(const CompressRequest& request, const CompressObserver& observer = {});

[[nodiscard]] std::string result_text(const MaterialResult& result);
[[nodiscard]] std::string compressed_json(const Compressed& result, const encoder::DeviceChoice& choice);

}  // namespace weft
