#include "pipeline/compress/survey.h"

#include <cmath>
#include <limits>

#include "codes/description.h"
#include "encoder/plan/error_estimate.h"
#include "formats/container/writer.h"
#include "pipeline/compress/block_plan.h"
#include "pipeline/compress/gpu_size.h"
#include "pipeline/compress/material_job.h"

namespace weft {
namespace {

// Each size is this share above the last, so that even one material can come within 2% of a budget.
constexpr double kSizeStep = 0.0125;

// A GPU buffer cannot hold more, so training would refuse it too.
uint32_t buffer_bytes(uint64_t bytes) { return static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX)); }

// To 12 bits, so that a logarithm's last bit decides nothing.
float rounded_error(double error) {
  int exponent = 0;
  const double mantissa = std::frexp(error, &exponent);
  return static_cast<float>(std::ldexp(std::round(mantissa * 4096), exponent - 12));
}

std::vector<encoder::ShapeCandidate> candidates_within(const encoder::PlanMenu& menu, size_t least,
                                                       size_t most) {
  std::vector<encoder::ShapeCandidate> all{menu.within(least)};
  if (all[0].shape != nullptr && !all[0].shape->shape.tiled) {
    // Format 1 has only so many sizes.
    std::ranges::copy_if(menu.choices(), std::back_inserter(all),
                         [first = all[0].bytes, most](const auto& choice) {
                           return choice.bytes > first && choice.bytes <= most;
                         });
    return all;
  }
  for (size_t budget = std::max(least, all.back().bytes); budget < most && all.back().shape != nullptr;) {
    budget = std::min(most, budget + static_cast<size_t>(kSizeStep * static_cast<double>(budget)));
    if (const encoder::ShapeCandidate next = menu.within(budget); next.bytes > all.back().bytes)
      all.push_back(next);
  }
  return all;
}

}  // namespace

bool has_own_size(const MaterialSource& source, const CompressOptions& options) {
  return options.gpu_bytes || options.encode.bpp || encoder::fixes_size(options.encode) ||
         (source.bpp && !source.psnr && !options.encode.psnr && !options.match);
}

std::vector<SizeChoice> survey_material(const MaterialSource& source, const CompressOptions& options) {
  if (source.error.empty()) check_memory(source, options.encode);
  std::vector<std::string> repeated;
  MaterialSource lenient = source;
  lenient.strict = false;
  Material material = load_material(lenient, repeated);
  encoder::EncodeOptions encoding = options.encode;
  static_cast<void>(plan_blocks(std::nullopt, material, encoding));
  const bool own_size = has_own_size(source, options);
  if (own_size && !options.gpu_bytes) return {{buffer_bytes(most_gpu_bytes(material, encoding))}};

  material.bpp.reset();
  const encoder::EncodeOptions counting = counting_gpu_bytes(encoding);
  const encoder::Job job(material, counting);
  const encoder::PlanMenu menu = job.menu();
  if (own_size) return {{buffer_bytes(menu.within(*options.gpu_bytes).bytes)}};

  const container::Model described = encoder::describe(material);
  const encoder::ShapeCandidate largest = menu.within(UINT32_MAX);
  size_t most = job.fixed_bytes() + job.bytes_at(encoder::kMaxBpp);
  std::vector<encoder::ShapeCandidate> candidates;
  if (must_beat_bcn(material, encoding) && options.layouts.empty()) {
    most = std::min(most, bc7_set_bytes(described));
    if (gpu_bytes_for_small(material, encoding) == largest.bytes) candidates = {largest};
  }
  if (candidates.empty())
    candidates =
        candidates_within(menu, std::min(most, job.fixed_bytes() + job.bytes_at(encoder::kMinBpp)), most);
  if (largest.shape == nullptr && candidates.back().shape != nullptr) candidates.push_back(largest);

  const encoder::ErrorEstimate estimate(material, described);
  size_t plain_maps = 0;
  for (int c = 0; c < described.channels.count; ++c) {
    if (described.channels[c].storage == container::Storage::plain)
      plain_maps +=
          described.sample_bytes(c) * container::texels_before(described, {}, described.mip_count());
  }
  std::vector<SizeChoice> choices;
  float error = std::numeric_limits<float>::max();
  for (const encoder::ShapeCandidate& candidate : candidates) {
    const container::Model plan = menu.plan(candidate);
    // A larger network leaves fewer latents, but it is chosen only where it is the better.
    error = std::min(error, rounded_error(estimate.summed_error(plan)));
    choices.push_back({buffer_bytes(candidate.bytes),
                       static_cast<float>(job.bpp_of(container::file_size(plan) - plain_maps)), error});
  }
  return choices;
}

}  // namespace weft
