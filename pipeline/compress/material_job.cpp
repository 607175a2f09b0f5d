#include "pipeline/compress/material_job.h"

#include <algorithm>

#include "codes/decoded_file.h"
#include "material/roles.h"
#include "pipeline/codegen/pack.h"
#include "pipeline/compress/block_plan.h"
#include "pipeline/compress/gpu_size.h"
#include "platform/limits.h"

namespace weft {
namespace {

MaterialResult measure(const Material& material, const encoder::Encoded& encoded, bool every_mip) {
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
  for (int mip = 1; every_mip && mip < decoded.model().mip_count(); ++mip) {
    result.mip_psnr.push_back(encoder::measure_mip(material, decoded, mip).psnr);
  }
  const encoder::MipQuality& top = encoded.quality;
  for (size_t m = 0; m < material.maps.size(); ++m) {
    result.maps.push_back(
        {material.maps[m].name, top.map_psnr[m], top.angular_errors[m], top.flipped_shares[m]});
  }
  return result;
}

bool asks_for_nothing(const Material& material, const CompressOptions& options) {
  return !options.encode.bpp && !options.encode.psnr && !material.bpp && !material.psnr &&
         options.layouts.empty() &&
         std::ranges::none_of(material.maps, [](const Map& map) { return map.min_psnr.has_value(); }) &&
         must_beat_bcn(material, options.encode);
}

encoder::Encoded encode_within_size(const Material& material, encoder::EncodeOptions encoding,
                                    const CompressOptions& options) {
  std::optional<uint64_t> gpu_bytes = options.gpu_bytes;
  if (!gpu_bytes && asks_for_nothing(material, options)) gpu_bytes = gpu_bytes_for_small(material, encoding);
  if (gpu_bytes) {
    encoding = within_gpu_bytes(*gpu_bytes, material, encoding);
  } else if (!options.layouts.empty()) {
    // They count in a file's size, but a GPU holds only one.
    encoding.extras.emplace_back([&](const container::Model& plan) {
      return std::vector<encoder::ExtraSection>{{{}, 0, layout_bytes(plan, options.layouts), {}}};
    });
  }
  encoder::Encoded encoded = encoder::encode(material, encoding);
  if (!options.layouts.empty()) encoded.file = with_layouts(encoded.file, options.layouts);
  return encoded;
}

// Where a role is one number, its RGB is nearly always grey.
int likely_channels(const MapSource& source) {
  const LevelSource& top = source.levels.front();
  if (!top.swizzle.empty()) return static_cast<int>(top.swizzle.size());
  const Role role = source.map.channels[0].role;
  const bool one_number = role == Role::opacity || packed_letter(role) != packed_letter(Role::unused);
  return top.info.channels < 3 || (one_number && source.map.channels[1].role == role) ? 1 : 3;
}

encoder::EncodeOptions with_own_budget(encoder::EncodeOptions options, const MaterialSource& source) {
  if (!options.bpp) options.bpp = source.bpp;
  return options;
}

}  // namespace

void MaterialJob::stop_if_interrupted() const {
  if (observer_.interrupted()) throw Interrupted();
}

void MaterialJob::load() {
  const Clock::time_point start = Clock::now();
  stop_if_interrupted();
  if (source_.error.empty()) check_memory(source_, options_.encode);
  loaded_ = load_and_explain(source_, warnings_);
  spent_ += Clock::now() - start;
}

void MaterialJob::train() {
  const Clock::time_point start = Clock::now();
  encoder::EncodeOptions encoding = options_.encode;
  encoding.progress = [&](std::string_view stage, double done) {
    stop_if_interrupted();
    observer_.progress(source_.name, stage, done);
  };
  for (std::string& warning : plan_blocks(options_.match, loaded_.material, encoding)) {
    loaded_.notes.warn(NoteCode::lossy_blocks, source_.name, warning);
    warnings_.push_back(std::move(warning));
  }
  for (const std::string& warning : warnings_) observer_.warning(warning);
  stop_if_interrupted();
  encoding.memory_limit = std::min(encoding.memory_limit, os::available_memory());
  encoded_ = encode_within_size(loaded_.material, encoding, options_);
  for (const std::string& warning : encoded_.warnings) {
    loaded_.notes.warn(NoteCode::training, source_.name, warning);
    observer_.warning(loaded_.notes.all.back().message());
  }
  spent_ += Clock::now() - start;
}

CompressedMaterial MaterialJob::score() const {
  const Clock::time_point start = Clock::now();
  observer_.progress(source_.name, "scoring", 0);
  MaterialResult result = measure(loaded_.material, encoded_, options_.scores_every_mip);
  result.unmapped_share = loaded_.unmapped_share;
  result.seconds = std::chrono::duration<double>(spent_ + (Clock::now() - start)).count();
  return {encoded_.file, std::move(result), encoded_.missed_targets, loaded_.notes};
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

uint64_t likely_memory(const MaterialSource& source, const encoder::EncodeOptions& options) {
  if (!source.error.empty()) return 0;
  return source.load_bytes + encoder::estimate_memory(source.width, source.height, source.channel_estimate,
                                                      with_own_budget(options, source));
}

container::Model likely_plan(const MaterialSource& source, const encoder::EncodeOptions& options) {
  if (!source.error.empty()) return {};
  int channels = 0;
  for (const MapSource& map : source.maps) channels += likely_channels(map);
  return encoder::estimate_plan(source.width, source.height, channels, with_own_budget(options, source));
}

}  // namespace weft
