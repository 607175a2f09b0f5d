#include "encoder/job.h"

#include <fmt/core.h>

#include "codes/description.h"

namespace weft::encoder {
namespace {

// Mips that share records must be close to each other's averages.
int default_mips_per_tier(const Material& material) {
  const bool handmade = std::any_of(material.maps.begin(), material.maps.end(),
                                    [](const Map& map) { return map.handmade_mips && !map.plain; });
  return handmade ? 1 : container::kMaxTierMips;
}

}  // namespace

PlanRules plan_rules(const EncodeOptions& options, int default_mips_per_tier) {
  PlanRules rules{options.format_version.value_or(container::kFormatVersion), nullptr,
                  options.mips_per_tier.value_or(default_mips_per_tier), options.fit.effort, options.extras};
  if (rules.mips_per_tier < 1 || rules.mips_per_tier > container::kMaxTierMips)
    throw std::invalid_argument("a tier has 1 to 3 mips");
  if (rules.format_version != 1 && rules.format_version != 2)
    throw std::runtime_error(fmt::format("there is no format version {}", rules.format_version));
  if (options.shape.empty()) return rules;
  rules.shape = find_shape(options.shape);
  if (rules.shape == nullptr)
    throw std::runtime_error(fmt::format("there is no shape named {}", options.shape));
  rules.format_version = rules.shape->shape.tiled ? 2 : 1;
  if (options.format_version.value_or(rules.format_version) != rules.format_version)
    throw std::runtime_error(
        fmt::format("{} is a shape of format version {}", options.shape, rules.format_version));
  return rules;
}

Job::Job(const Material& of, const EncodeOptions& with)
    : material(of),
      options(with),
      described_(describe(of)),
      rules_(plan_rules(with, default_mips_per_tier(of))) {}

PlanMenu Job::menu() const { return {described_, rules_}; }

void Job::keep_format_within(size_t budget) {
  if (options.format_version || rules_.shape != nullptr || menu().within(0).bytes <= budget) return;
  PlanRules older = rules_;
  older.format_version = 1;
  if (PlanMenu(described_, older).within(0).bytes > budget) return;
  rules_ = older;
  warnings.emplace_back(
      "it is written in format 1, since format 2's weights and their layouts do not fit its budget");
}

size_t Job::bytes_at(double bpp) const {
  return static_cast<size_t>(bpp * material.width * material.height / 8);
}

double Job::bpp_of(size_t bytes) const {
  return 8.0 * static_cast<double>(bytes) / material.width / material.height;
}

int Job::epochs(const ShapeCandidate& candidate) const {
  return schedule_for(menu().plan(candidate), options.fit).epochs;
}

Fit Job::run(const ShapeCandidate& candidate, const FitSettings& settings, std::string_view stage) {
  const container::Model plan = menu().plan(candidate);
  require_memory(fit_memory(plan, settings.perceptual || material.discards_texels()), options.memory_limit);
  Fit result = fit(
      material, plan, settings, [&](double done) { options.progress(stage, done); }, rules_);
  if (result.retried)
    warnings.emplace_back("the training loss stopped being finite, so it ran again at a lower rate");
  return result;
}

size_t Job::stored_bytes(size_t map, container::Storage storage) const {
  const int first = described_.first_channel(static_cast<int>(map));
  size_t bytes = 0;
  for (int c = first; c < first + described_.maps.items[map].channels; ++c) {
    if (described_.channels[c].storage == storage) bytes += described_.sample_bytes(c);
  }
  return bytes * container::texels_before(described_, {}, described_.mip_count());
}

size_t Job::plain_cost(size_t map) const { return stored_bytes(map, container::Storage::network); }

size_t Job::fixed_bytes() const {
  size_t bytes = extra_bytes(options.extras, plan_model(described_, nullptr, rules_.mips_per_tier));
  for (size_t map = 0; map < material.maps.size(); ++map)
    bytes += stored_bytes(map, container::Storage::plain);
  return bytes;
}

void Job::keep_plain(size_t map) {
  warnings.push_back(fmt::format(
      "{} is kept plain, at {:.1f} bpp, because the network cannot reach its floor of {:.4g} dB in less",
      material.maps[map].name, bpp_of(plain_cost(map)), material.maps[map].min_psnr.value_or(0)));
  const int first = described_.first_channel(static_cast<int>(map));
  for (int c = first; c < first + described_.maps.items[map].channels; ++c) {
    container::Storage& storage = described_.channels[c].storage;
    if (storage == container::Storage::network) storage = container::Storage::plain;
  }
}

}  // namespace weft::encoder
