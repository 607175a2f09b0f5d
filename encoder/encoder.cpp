#include "encoder/encoder.h"

#include <fmt/core.h>

#include <stdexcept>

#include "encoder/target_search.h"
#include "quality/visibility.h"

namespace weft::encoder {
namespace {

bool misses_floor(const Material& material, const MipQuality& quality, size_t map) {
  return quality.map_psnr[map] < material.maps[map].min_psnr.value_or(0);
}

// Runs `choose()`'s shape, and again with each map plain that missed its floor, if `spare` bytes allow.
template <class Choose, class Spare>
Fit fit_with_floors(Job& job, const Choose& choose, const Spare& spare) {
  for (;;) {
    Fit result = job.run(choose(), job.options.fit, "training");
    bool changed = false;
    for (size_t m = 0; m < job.material.maps.size(); ++m) {
      if (!misses_floor(job.material, result.quality, m) || job.plain_cost(m) == 0 ||
          job.plain_cost(m) > spare())
        continue;
      job.keep_plain(m);
      changed = true;
    }
    if (!changed) return result;
  }
}

Fit fit_fixed_size(Job& job) {
  return fit_with_floors(
      job, [&] { return job.menu().within(0); }, [] { return SIZE_MAX; });
}

// Plain and kept maps must fit within a stated budget, but come on top of the default one.
Fit fit_budget(Job& job, std::optional<double> stated) {
  const double bpp = stated.value_or(kDefaultBpp);
  const size_t budget = job.bytes_at(bpp) + (stated ? 0 : job.fixed_bytes());
  job.keep_format_within(budget);
  const size_t smallest = job.menu().within(0).bytes;
  if (stated && smallest > budget && smallest - job.fixed_bytes() <= budget) {
    throw std::runtime_error(fmt::format(
        "the maps that are kept as BCn or plain take {:.1f} bpp, which leaves too little of {} bpp; raise "
        "the budget, or give none",
        job.bpp_of(job.fixed_bytes()), bpp));
  }
  if (smallest > budget) {
    job.warnings.push_back(
        fmt::format("{} bpp is {} bytes at {}x{}, too few for any file; writing the smallest, of {} bytes",
                    bpp, job.bytes_at(bpp), job.material.width, job.material.height, smallest));
  }
  return fit_with_floors(
      job, [&] { return job.menu().within(budget); },
      [&] { return budget - std::min(budget, job.menu().within(0).bytes); });
}

std::optional<double> wanted_psnr(const Material& material, const EncodeOptions& options) {
  return options.psnr || options.bpp || fixes_size(options) ? options.psnr : material.psnr;
}

Fit fit_material(Job& job) {
  const Material& material = job.material;
  const EncodeOptions& options = job.options;
  if (fixes_size(options)) return fit_fixed_size(job);
  if (const std::optional<double> psnr = wanted_psnr(material, options))
    return search_for_targets(job, psnr, 0);
  if (const std::optional<double> bpp = options.bpp ? options.bpp : material.bpp) return fit_budget(job, bpp);

  bool any_floor = false;
  bool all_floors = true;
  for (size_t m = 0; m < material.maps.size(); ++m) {
    if (job.plain_cost(m) == 0) continue;
    any_floor |= material.maps[m].min_psnr.has_value();
    all_floors &= material.maps[m].min_psnr.has_value();
  }
  // A floor on one map is no reason to starve the others.
  if (any_floor) return search_for_targets(job, std::nullopt, all_floors ? 0 : kDefaultBpp);
  return fit_budget(job, std::nullopt);
}

}  // namespace

bool fixes_size(const EncodeOptions& options) {
  const NamedShape* shape = find_shape(options.shape);
  return shape != nullptr && !shape->shape.tiled;
}

Encoded encode(const Material& material, const EncodeOptions& options) {
  Job job(material, options);
  if (Visibility(material, 0).hides_everything()) {
    throw std::runtime_error(
        "its opacity hides every texel that is used, so discarding hidden texels would leave nothing; check "
        "its alpha");
  }
  Fit result = fit_material(job);
  Encoded encoded{with_extras(std::move(result.file), options.extras), result.quality, job.warnings, {}};
  const double bpp = job.bpp_of(encoded.file.size());
  if (const std::optional<double> psnr = wanted_psnr(material, options);
      psnr && result.quality.psnr < *psnr) {
    encoded.missed_targets.push_back(fmt::format(
        "reached {:.2f} dB at {:.2f} bpp, short of the target of {} dB; lower it, or keep maps plain",
        result.quality.psnr, bpp, *psnr));
  }
  for (size_t m = 0; m < material.maps.size(); ++m) {
    if (!misses_floor(material, result.quality, m)) continue;
    encoded.missed_targets.push_back(fmt::format(
        "{} reached {:.2f} dB at {:.2f} bpp, short of its floor of {:.4g} dB; raise the budget, or give none",
        material.maps[m].name, result.quality.map_psnr[m], bpp, material.maps[m].min_psnr.value_or(0)));
  }
  return encoded;
}

container::Model estimate_plan(int width, int height, int channels, const EncodeOptions& options) {
  container::Model model;
  model.width = width;
  model.height = height;
  for (int c = 0; c < std::clamp(channels, 1, container::kMaxChannels); ++c) {
    model.maps.push({{}, 1});
    model.channels.push({0, false, container::Storage::network});
  }
  PlanRules rules = plan_rules(options, container::kMaxTierMips);
  rules.extras.clear();
  const PlanMenu menu(model, rules);
  return menu.plan(menu.within(static_cast<size_t>(options.bpp.value_or(kDefaultBpp) * width * height / 8)));
}

uint64_t estimate_memory(int width, int height, int channels, const EncodeOptions& options) {
  return fit_memory(estimate_plan(width, height, channels, options), options.fit.perceptual);
}

}  // namespace weft::encoder
