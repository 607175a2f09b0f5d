// Which device a request gets. These always use the emulator, since they need cards that fail.
#include <fmt/core.h>
#include <hwy/targets.h>

#include "encoder/gpu/card_choice.h"
#include "encoder/gpu/self_check.h"
#include "tests/encoder/gpu/problem.h"

namespace weft::encoder {
namespace {

using namespace test;

DeviceRequest request(const char* text) { return parse_device_request(text).value_or(DeviceRequest()); }

// No AMD card, and three of NVIDIA's, of which the first has no memory to speak of.
DeviceChoice choose_emulated(const char* text, size_t most, int cards = 3) {
  gpu::BackEnd cuda{gpu::Kind::kCuda, std::vector<gpu::DeviceInfo>(cards), "a compiler", ""};
  for (int i = 0; i < cards; ++i) cuda.devices[i].index = i;
  const gpu::BackEnd hip{gpu::Kind::kHip, {}, "", "no driver"};
  return choose_cards(request(text), most, {cuda, hip}, [&](gpu::DeviceId id) {
    if (id.kind == gpu::Kind::kHip || id.index >= cards) throw gpu::Error("there is no such card");
    return emulator::make_device("sm_90", {.memory = id.index == 0 ? 1000U : 1U << 30});
  });
}

TEST(DeviceChoice, ParsesEachSpelling) {
  EXPECT_EQ(request("cpu").kind, DeviceRequest::Kind::cpu);
  EXPECT_EQ(request("cuda").kind, DeviceRequest::Kind::cuda);
  EXPECT_EQ(request("cuda").index, std::nullopt);
  EXPECT_EQ(request("hip:2").kind, DeviceRequest::Kind::hip);
  EXPECT_EQ(request("hip:2").index, 2);
  for (const char* text : {"", "gpu", "cuda:", "cuda:-1", "hip:1x", "cpu:0", "auto:1"})
    EXPECT_FALSE(parse_device_request(text)) << text;
}

TEST(DeviceChoice, AutoTakesTheCardsThatPassAndNamesTheOthers) {
  const DeviceChoice one = choose_emulated("auto", 1);
  ASSERT_EQ(one.devices.size(), 1U);
  EXPECT_EQ(one.devices[0].processor, Processor::gpu);
  EXPECT_TRUE(any_has({one.devices[0].identity}, "sm_90, a compiler, kernels "));
  EXPECT_EQ(one.why_cpu, "");
  ASSERT_EQ(one.warnings.size(), 1U);
  EXPECT_TRUE(any_has(one.warnings, "failed its self-check"));
  EXPECT_EQ(choose_emulated("auto", SIZE_MAX).devices.size(), 2U);
}

TEST(DeviceChoice, AutoSaysWhyItTakesTheCpu) {
  const DeviceChoice none = choose_emulated("auto", 1, 0);
  EXPECT_TRUE(none.devices.empty() && none.warnings.empty());
  EXPECT_EQ(none.why_cpu, "no GPU was found");
  const DeviceChoice failed = choose_emulated("auto", 1, 1);
  EXPECT_TRUE(failed.devices.empty() && failed.warnings.size() == 1);
  EXPECT_EQ(failed.why_cpu, "no GPU that was found can be used");
}

TEST(DeviceChoice, ACardThatIsAskedForNeverBecomesAnotherDevice) {
  EXPECT_TRUE(fails_with([] { return choose_emulated("cuda:0", 1); }, {"self-check"}));
  EXPECT_TRUE(fails_with([] { return choose_emulated("cuda:3", 1); }, {"no such card"}));
  EXPECT_TRUE(fails_with([] { return choose_emulated("hip", 1); }, {"no such card", "--device cpu"}));
  EXPECT_TRUE(choose_emulated("cuda:2", 1).warnings.empty());
}

TEST(DeviceChoice, ACpuThatGivesOtherBytesHasAnotherIdentity) {
  if ((hwy::SupportedTargets() & HWY_AVX2) == 0) GTEST_SKIP() << "this processor has no AVX2";
  EXPECT_EQ(choose_devices(request("cpu")).devices[0].identity, "cpu");
  hwy::SetSupportedTargetsForTest(HWY_SSE4);
  EXPECT_EQ(choose_devices(request("cpu")).devices[0].identity, "cpu, unfused");
  hwy::SetSupportedTargetsForTest(0);
}

// The CPU back end, with each epoch's plan or loss spoilt.
BackendFactory spoilt(const std::function<void(EpochPlan&, LossWeights&)>& spoil) {
  struct Spoilt : Backend {
    EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                          const ProgressCallback& progress) override {
      std::pair changed{plan, weights};
      change(changed.first, changed.second);
      return cpu->run_epoch(changed.first, changed.second, progress);
    }
    ActivationRanges measure_ranges() override { return cpu->measure_ranges(); }
    void set_quantiser(const Quantiser& quantiser) override { cpu->set_quantiser(quantiser); }
    void download() override {}

    std::function<void(EpochPlan&, LossWeights&)> change;
    std::unique_ptr<Backend> cpu;
  };
  return [spoil](const TrainingSet& set, Parameters& parameters, const Schedule& schedule, uint32_t seed) {
    auto backend = std::make_unique<Spoilt>();
    backend->change = spoil;
    backend->cpu = make_cpu_backend(set, parameters, schedule, seed);
    return backend;
  };
}

TEST(DeviceChoice, TheSelfCheckFailsABackEndThatComputesWrongly) {
  const auto verdict = [](const auto& spoil) { return differences_from_cpu(spoilt(spoil)); };
  EXPECT_EQ(verdict([](EpochPlan&, LossWeights&) {}), "");
  EXPECT_NE(verdict([](EpochPlan& plan, LossWeights&) { plan.first_weight_rate = 0; }), "");
  EXPECT_NE(verdict([](EpochPlan& plan, LossWeights&) { plan.learns_latents = false; }), "");
  EXPECT_NE(verdict([](EpochPlan&, LossWeights& weights) { weights.outputs[1] = 0; }), "");
  EXPECT_EQ(verdict([](EpochPlan&, LossWeights& weights) { weights.mips[0] = NAN; }),
            "its errors are not finite");
}

TEST(DeviceChoice, TooLittleMemoryGivesTheWholeNeedAndWhatIsFree) {
  Problem problem(three_channels(256, 256), kSmallShape);
  const auto state_with = [&](uint64_t memory) {
    const auto device = emulator::make_device("sm_90", {.memory = memory});
    return DeviceState(*device, problem.set, problem.parameters, 18).arrays.bytes();
  };
  const uint64_t needed = state_with(1 << 30);
  EXPECT_EQ(state_with(needed), needed);
  EXPECT_TRUE(fails_with([&] { return state_with(1 << 19); },
                         {fmt::format("{:.1f} MiB are needed", needed / 1048576.0), "0.5 MiB are free"}));
}

}  // namespace
}  // namespace weft::encoder
