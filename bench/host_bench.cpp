// The core-seconds that `weft compress` spends on the host while a card trains, as a Markdown table.
// The card is a stand-in that does nothing. What it "trains" is the result of a short run on the CPU.
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "bench/program.h"
#include "bench/training_start.h"
#include "codes/decoded_file.h"
#include "codes/description.h"
#include "codes/mip_quality.h"
#include "encoder/gpu/card_choice.h"
#include "formats/container/crc32c.h"
#include "material/mips.h"
#include "pipeline/compress/compress.h"
#include "platform/pages.h"

namespace weft::bench {
namespace {

using namespace encoder;

constexpr int kRuns = 5;
constexpr int kRecordedEpochs = 3;

// Copies pass through a small buffer, as they do through a driver's.
class IdleDevice final : public gpu::Device {
 public:
  IdleDevice() : Device({}), staging_(1 << 20) {}

  uint64_t free_memory() override { return UINT64_MAX; }
  gpu::Module compile(const gpu::Source& /*source*/) override { return {std::make_shared<int>()}; }

 private:
  // Never touched, so it costs no pages.
  std::shared_ptr<void> do_allocate(size_t size) override { return {std::malloc(size), std::free}; }
  void do_upload(void* /*to*/, std::span<const std::byte> from) override {
    for (size_t at = 0; at < from.size(); at += staging_.size())
      std::memcpy(staging_.data(), &from[at], std::min(staging_.size(), from.size() - at));
  }
  void do_download(std::span<std::byte> to, const void* /*from*/) override {
    std::memset(to.data(), 0, to.size());
  }
  void do_fill(const gpu::Buffer& /*buffer*/, uint8_t /*byte*/) override {}
  void do_launch(const gpu::Module& /*module*/, const std::string& /*kernel*/, gpu::Grid /*grid*/,
                 std::span<const gpu::Argument> /*arguments*/) override {}
  gpu::Graph do_record(const std::function<void()>& work) override {
    work();
    return {std::make_shared<int>()};
  }
  void do_replay(const gpu::Graph& /*graph*/) override {}
  void do_synchronise() override {}
  double do_time(const std::function<void()>& /*work*/) override { return 0; }

  std::vector<std::byte> staging_;
};

struct Recording {
  Parameters parameters;
  EpochErrors errors;
  ActivationRanges ranges;
};

Recording train_briefly(const TrainingStart& start) {
  const TrainingSet& set = start.set;
  Parameters parameters = start.parameters();
  const Schedule schedule = schedule_for(start.even_plan, {.epochs = kRecordedEpochs});
  const std::unique_ptr<Backend> cpu = make_cpu_backend(set, parameters, schedule, 0);
  LossWeights weights{{}, set.loss_weights};
  weights.mips.fill(1);
  EpochErrors errors;
  for (int epoch = 0; epoch < schedule.epochs; ++epoch) {
    EpochPlan epoch_plan = schedule.epoch(epoch);
    epoch_plan.rounds = false;
    epoch_plan.measures_tiles = true;
    errors = cpu->run_epoch(epoch_plan, weights, [](double) {});
  }
  cpu->download();
  return {parameters, errors, cpu->measure_ranges()};
}

// Lets the card's back end do all of its host work, and then gives the recording's results.
class Playback final : public Backend {
 public:
  Playback(std::unique_ptr<Backend> card, Parameters& parameters, const Recording& recording)
      : card_(std::move(card)), parameters_(parameters), recording_(recording) {}

  EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                        const ProgressCallback& progress) override {
    card_->run_epoch(plan, weights, progress);
    return recording_.errors;
  }
  ActivationRanges measure_ranges() override {
    card_->measure_ranges();
    return recording_.ranges;
  }
  void set_quantiser(const Quantiser& quantiser) override { card_->set_quantiser(quantiser); }
  void upload_classes() override { card_->upload_classes(); }
  void download() override {
    card_->download();
    parameters_.network.layers = recording_.parameters.network.layers;
    std::ranges::copy(recording_.parameters.latents, parameters_.latents.begin());
  }

 private:
  std::unique_ptr<Backend> card_;
  Parameters& parameters_;
  const Recording& recording_;
};

// Of all threads, in the least disturbed of several runs.
template <class Work>
double core_seconds(const Work& work) {
  double best = 1e30;
  for (int run = 0; run < kRuns; ++run) {
    os::return_freed_pages();  // A new process pays for each page's first touch, so every run must.
    const std::clock_t start = std::clock();
    work();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

void run(const std::vector<std::string>& arguments) {
  Material material = load_first_material(arguments[0]);
  const TrainingStart start(material);
  const container::Model& plan = start.plan;
  const TrainingSet& set = start.set;
  Recording recording = train_briefly(start);

  const TrainingDevice card = training_card(std::make_unique<IdleDevice>(), "");
  CompressRequest request{{arguments[0]}, arguments[1], {}, {}, {}};
  FitSettings& settings = request.options.encode.fit;
  settings.device = card;
  settings.device.make_backend = [&](const TrainingSet& of, Parameters& parameters, const Schedule& schedule,
                                     uint32_t seed) {
    return std::make_unique<Playback>(card.make_backend(of, parameters, schedule, seed), parameters,
                                      recording);
  };
  const auto command = [&] {
    const Compressed result = compress(request);
    if (!result.errors.empty()) throw std::runtime_error(result.errors.front());
  };
  const double with_json = core_seconds(command);
  request.options.scores_every_mip = false;
  const double whole = core_seconds(command);
  const std::vector<uint8_t> file = encode(material, request.options.encode).file;

  fmt::print("{}, {}x{}, as {}. The file's CRC-32C is {:08x}.\n\n| Part | Core-seconds |\n|---|---|\n",
             material.name, material.width, material.height, plan.shape_name, container::crc32c(file));
  double rest = whole;
  const auto part = [&](const char* name, double seconds) {
    fmt::print("| {} | {:.3f} |\n", name, seconds);
    rest -= seconds;
  };
  const double mips = core_seconds([&] {
    for (Map& map : material.maps) map.levels.resize(1);
    build_mips(material);
  });
  part("Reading the images", core_seconds([&] { load_first_material(arguments[0]); }) - mips);
  part("Mips", mips);
  part("Each channel's range", core_seconds([&] { static_cast<void>(describe(material)); }));
  part("The training set", core_seconds([&] { const TrainingSet again(material, plan, false); }));
  part("Choosing the planes", core_seconds([&] {
         container::Model settled = start.even_plan;
         static_cast<void>(settle_plan(set, settled, {}));
       }));
  part("Starting latents", core_seconds([&] { static_cast<void>(initial_latents(set, plan.shape, 0)); }));
  part("Arranging and sending the targets",
       core_seconds([&] { card.make_backend(set, recording.parameters, schedule_for(plan, settings), 0); }));
  part("Decoding and scoring", core_seconds([&] { static_cast<void>(measure_mip(material, file, 0)); }));
  fmt::print("| The rest: planning, epochs, quantising, writing | {:.3f} |\n", rest);
  fmt::print("| **The whole command** | {:.3f} |\n", whole);
  fmt::print("| With `--json`, which scores every mip | {:.3f} |\n", with_json);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 2, "SOURCE OUTPUT.weft", weft::bench::run);
}
