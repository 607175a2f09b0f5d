// What `weft compress` has made of a material when its first epoch starts.
#pragma once

#include <stdexcept>

#include "codes/description.h"
#include "encoder/encoder.h"

namespace weft::bench {

struct TrainingStart {
  explicit TrainingStart(const Material& material)
      : even_plan(default_plan(material)),
        plan(even_plan),
        set(material, plan, false),
        rate(encoder::settle_plan(set, plan, {})) {}

  static container::Model default_plan(const Material& material) {
    const encoder::PlanMenu menu(encoder::describe(material), {});
    const encoder::ShapeCandidate choice =
        menu.within(static_cast<size_t>(encoder::kDefaultBpp * material.width * material.height / 8));
    if (choice.shape == nullptr) throw std::runtime_error("this material needs no network");
    return menu.plan(choice);
  }

  [[nodiscard]] encoder::Parameters parameters() const {
    encoder::Parameters start{encoder::FloatNetwork(plan.shape, set.outputs, 0),
                              encoder::initial_latents(set, plan.shape, 0)};
    rate.assign(start.latents);
    return start;
  }

  container::Model even_plan;
  container::Model plan;
  encoder::TrainingSet set;
  encoder::RateControl rate;
};

}  // namespace weft::bench
