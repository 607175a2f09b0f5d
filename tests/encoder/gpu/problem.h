// What the trainer's device tests share. They run on the emulator, or on the card that the environment's
// WEFT_TEST_DEVICE names, such as cuda:0.
#pragma once

#include <cstdlib>

#include "codes/description.h"
#include "encoder/gpu/gpu_backend.h"
#include "encoder/plan/planner.h"
#include "gpu/discovery.h"
#include "tests/emulator/emulated_device.h"
#include "tests/support/encoding.h"

namespace weft::test {

// Each pair of a shape and an architecture costs a compilation, so most tests use this one.
inline constexpr const char* kSmallShape = "cell-xs-f2c1";

inline std::unique_ptr<gpu::Device> test_device(const char* architecture,
                                                const emulator::Options& options = {}) {
  const char* card = std::getenv("WEFT_TEST_DEVICE");
  if (card == nullptr) return emulator::make_device(architecture, options);
  const std::optional<gpu::DeviceId> id = gpu::parse_device_id(card);
  if (!id) throw std::runtime_error("WEFT_TEST_DEVICE must be cuda:N or hip:N");
  return gpu::open_device(*id);
}

inline std::shared_ptr<encoder::Card> test_card(const char* architecture,
                                                const emulator::Options& options = {}) {
  return std::make_shared<encoder::Card>(test_device(architecture, options));
}

// The generated stones' colours.
inline Material three_channels(int width, int height) {
  Material material = generate_material(Generated::stones, width, height);
  material.maps.resize(1);
  material.wrap = {Wrap::clamp, Wrap::clamp};
  return material;
}

inline Material noise_channels(int width, int height, int channels) {
  std::vector<Map> maps;
  for (int first = 0; first < channels; first += 4) {
    const int count = std::min(4, channels - first);
    maps.push_back(map_of("map" + std::to_string(first), std::vector(count, Role::data),
                          noise_image(width, height, count, first + 1)));
  }
  return with_mips(maps);
}

// A material at the start of its training.
struct Problem {
  Problem(Material of, const char* shape, bool perceptual = false, int mips_per_tier = 3)
      : material(std::move(of)),
        plan(encoder::plan_model(encoder::describe(material), encoder::find_shape(shape), mips_per_tier)),
        set(material, plan, perceptual),
        parameters{encoder::FloatNetwork(plan.shape, set.outputs, 1),
                   encoder::initial_latents(set, plan.shape, 1)},
        schedule(encoder::Effort::standard, set.tiles.size()) {
    schedule.tiles_per_step = static_cast<int>(set.tiles.size());
    // Each has its own, so that none can stand in for another.
    for (size_t mip = 0; mip < weights.mips.size(); ++mip) weights.mips[mip] = 1 + static_cast<float>(mip);
    for (int o = 0; o < set.outputs; ++o)
      weights.outputs[o] = set.loss_weights[o] * (1 + static_cast<float>(o) / 8);
  }

  Material material;
  container::Model plan;
  encoder::TrainingSet set;
  encoder::Parameters parameters;
  encoder::Schedule schedule;  // Of one step an epoch.
  encoder::LossWeights weights;
};

// The length of their difference, over that of `wanted`.
inline double relative_difference(std::span<const float> found, std::span<const float> wanted) {
  EXPECT_EQ(found.size(), wanted.size());
  double difference = 0;
  double length = 0;
  for (size_t i = 0; i < std::min(found.size(), wanted.size()); ++i) {
    difference += (double{found[i]} - wanted[i]) * (double{found[i]} - wanted[i]);
    length += double{wanted[i]} * wanted[i];
  }
  return std::sqrt(difference / length);
}

inline void ignore_progress(double /*done*/) {}

}  // namespace weft::test
