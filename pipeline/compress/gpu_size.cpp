#include "pipeline/compress/gpu_size.h"

#include <fmt/core.h>

#include "encoder/plan/tiled_planner.h"
#include "formats/container/layouts.h"
#include "formats/container/writer.h"
#include "pipeline/blocks/block_set.h"

namespace weft {
namespace {

// Without the maps that are kept as BCn. It holds however training shares the slices among the tiers.
size_t gpu_bytes_of_plan(container::Model plan) {
  // A buffer pads each tier to 64 bytes.
  constexpr size_t kMostPadding = 64 - container::kSliceBytes;
  size_t slices = 0;
  for (container::Tier& tier : plan.tiers.items) {
    slices += tier.slices * container::kSliceBytes;
    tier.slices = 0;
  }
  weft_device::BufferSource source = device_source(plan);
  for (int t = 0; t < plan.tiers.count; ++t) {
    source.tiers[t].size = tier_layout(plan, plan.tiers[t]).size;
    if (plan.tiers[t].has_network() && plan.shape.tiled) slices += kMostPadding;
  }
  return slices + weft_device::BufferWriter(source, {1U << weft_device::kDot4, 0}, nullptr).size;
}

std::vector<encoder::ExtraSection> gpu_surplus(const container::Model& plan) {
  // What the encoder adds for any section.
  const size_t entry = container::header_size(1) - container::header_size(0) + container::kAlignment;
  const size_t gpu = gpu_bytes_of_plan(plan);
  return {{{}, 0, gpu - std::min(gpu, container::file_size(plan) + entry), {}}};
}

container::Model plan_at_rate(const Material& material, const encoder::EncodeOptions& options) {
  encoder::Job job(material, options);
  const size_t budget = job.bytes_at(options.bpp.value_or(material.bpp.value_or(encoder::kDefaultBpp)));
  job.keep_format_within(budget);
  const encoder::PlanMenu menu = job.menu();
  return menu.plan(menu.within(budget));
}

// Training may give a plan more planes or a wider network. It pays for them from the file's size, but their
// weights take more on a GPU than in a file.
size_t most_gpu_bytes_of_plan(container::Model plan, const encoder::EncodeOptions& options) {
  if (!plan.shape.tiled) return gpu_bytes_of_plan(plan);
  if (plan.shape.blended) plan.shape = plan.shape.with_planes(encoder::most_planes(plan));
  const std::optional<container::Model> wider = encoder::plan_for_rich_tiles(
      plan, container::kMaxTiledPlanes, encoder::plan_rules(options, container::kMaxTierMips));
  return std::max(gpu_bytes_of_plan(plan), wider ? gpu_bytes_of_plan(*wider) : 0);
}

}  // namespace

encoder::EncodeOptions counting_gpu_bytes(encoder::EncodeOptions options) {
  options.bpp.reset();
  options.psnr.reset();
  options.extras.emplace_back(gpu_surplus);
  return options;
}

encoder::EncodeOptions within_gpu_bytes(uint64_t bytes, const Material& material,
                                        const encoder::EncodeOptions& options) {
  encoder::EncodeOptions counting = counting_gpu_bytes(options);
  if (const size_t least = encoder::Job(material, counting).menu().within(0).bytes; least > bytes) {
    throw std::runtime_error(
        fmt::format("it takes at least {} bytes of GPU memory, so --gpu-bytes {} is too few", least, bytes));
  }
  // Half a byte more, since the encoder rounds down.
  counting.bpp = 8 * (static_cast<double>(bytes) + 0.5) / material.width / material.height;
  return counting;
}

uint64_t most_gpu_bytes(const Material& material, const encoder::EncodeOptions& options) {
  const container::Model plan = plan_at_rate(material, options);
  return most_gpu_bytes_of_plan(plan, options) + encoder::extra_bytes(options.extras, plan);
}

bool must_beat_bcn(const Material& material, const encoder::EncodeOptions& options) {
  return options.shape.empty() && options.format_version != 1 &&
         std::ranges::none_of(material.maps, [](const Map& map) { return map.plain || map.keep_blocks; });
}

std::optional<uint64_t> gpu_bytes_for_small(const Material& material, const encoder::EncodeOptions& options) {
  // From here on, the default rate is below even that of one channel as BCn.
  constexpr int64_t kManyTexels = 1 << 20;
  if (int64_t{material.width} * material.height >= kManyTexels) return std::nullopt;
  const container::Model usual = plan_at_rate(material, options);
  const size_t bcn = bc7_set_bytes(usual);
  // No channel varies.
  if (bcn == 0) return std::nullopt;
  if (usual.weight_sets.count > 0 && most_gpu_bytes_of_plan(usual, options) <= bcn) return std::nullopt;

  const encoder::EncodeOptions counting = counting_gpu_bytes(options);
  const encoder::PlanMenu menu = encoder::Job(material, counting).menu();
  const size_t least = menu.within(0).bytes;
  const encoder::ShapeCandidate smaller =
      menu.within(std::min(bcn, std::max(least, gpu_bytes_of_plan(usual))));
  const bool worth_having = usual.weight_sets.count > 0 && smaller.bytes <= bcn &&
                            2 * container::file_size(menu.plan(smaller)) >= container::file_size(usual);
  return worth_having ? smaller.bytes : menu.within(UINT32_MAX).bytes;
}

}  // namespace weft
