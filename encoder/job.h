#pragma once

#include "encoder/encoder.h"
#include "encoder/plan/plan_menu.h"

namespace weft::encoder {

// One material on its way through however many training runs its targets take.
class Job {
 public:
  Job(const Material& of, const EncodeOptions& with);

  [[nodiscard]] PlanMenu menu() const;
  // Turns to format 1 if only that has a file so small, and the options name no format.
  void keep_format_within(size_t budget);
  [[nodiscard]] size_t bytes_at(double bpp) const;
  [[nodiscard]] double bpp_of(size_t bytes) const;
  [[nodiscard]] int epochs(const ShapeCandidate& candidate) const;

  Fit run(const ShapeCandidate& candidate, const FitSettings& settings, std::string_view stage);

  // What the map would take if it were kept plain, or 0 if the network does not hold it.
  [[nodiscard]] size_t plain_cost(size_t map) const;
  // What no shape changes: the maps that are kept plain, and the extra sections that need no network.
  [[nodiscard]] size_t fixed_bytes() const;
  void keep_plain(size_t map);

  const Material& material;
  const EncodeOptions& options;
  std::vector<std::string> warnings;

 private:
  [[nodiscard]] size_t stored_bytes(size_t map, container::Storage storage) const;

  container::Model described_;
  PlanRules rules_;
};

// Throws std::runtime_error if there is no such shape or format, or if the two disagree.
[[nodiscard]] PlanRules plan_rules(const EncodeOptions& options, int default_mips_per_tier);

}  // namespace weft::encoder
