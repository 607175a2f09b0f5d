// Trains materials at 5 bpp on a card and on the CPU, and prints a Markdown table.
//   DEVICE    cuda:N or hip:N. Or cpu, which follows a card's schedule, or an architecture for the
//             emulator, whose times mean nothing.
//   MATERIAL  A folder of maps, or the side of a generated material.
#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <sstream>

#include "bench/generated.h"
#include "bench/program.h"
#include "encoder/encoder.h"
#include "encoder/gpu/card_choice.h"
#include "tests/emulator/emulated_device.h"

namespace weft::bench {
namespace {

using namespace encoder;

// Above this the CPU's run would take most of the time that a check of a card may take.
constexpr int kMostCpuTexels = 2048 * 2048;

// Adds up the time of another back end's epochs.
class TimedBackend final : public Backend {
 public:
  TimedBackend(std::unique_ptr<Backend> timed, double& seconds)
      : timed_(std::move(timed)), seconds_(seconds) {}

  EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                        const ProgressCallback& progress) override {
    EpochErrors errors;
    seconds_ += best_seconds(1, [&] { errors = timed_->run_epoch(plan, weights, progress); });
    return errors;
  }
  ActivationRanges measure_ranges() override { return timed_->measure_ranges(); }
  void set_quantiser(const Quantiser& quantiser) override { timed_->set_quantiser(quantiser); }
  void download() override { timed_->download(); }

 private:
  std::unique_ptr<Backend> timed_;
  double& seconds_;
};

struct TimedRun {
  double training_seconds = 0;
  double whole_seconds = 0;
  double psnr = 0;
};

TimedRun timed_run(const Material& material, const TrainingDevice& device, std::optional<int> epochs) {
  TimedRun run;
  EncodeOptions options;
  options.fit.epochs = epochs;
  options.fit.device = device;
  options.fit.device.make_backend = [&](const TrainingSet& set, Parameters& parameters,
                                        const Schedule& schedule, uint32_t seed) {
    return std::make_unique<TimedBackend>(device.make_backend(set, parameters, schedule, seed),
                                          run.training_seconds);
  };
  run.whole_seconds = best_seconds(1, [&] { run.psnr = encode(material, options).quality.psnr; });
  return run;
}

TrainingDevice card_named(const std::string& name) {
  const std::optional<DeviceRequest> request = parse_device_request(name);
  if (!request) return training_card(emulator::make_device(name), "");
  TrainingDevice device = choose_devices(*request).devices.front();
  device.processor = Processor::gpu;
  return device;
}

Material material_named(const std::string& name) {
  if (name.empty() || name.find_first_not_of("0123456789") != std::string::npos)
    return load_first_material(name);
  const int side = name.size() > 5 ? 0 : std::stoi(name);
  if (side < 1 || side > kMaxImageSide) throw std::runtime_error(name + " is no side of a material");
  return generate_material(Generated::stones, side, side);
}

void compare_with_cpu(const std::vector<std::string>& arguments) {
  const TrainingDevice card = card_named(arguments[0]);
  std::optional<int> epochs;
  if (arguments[1] != "default") epochs = std::stoi(arguments[1]);
  fmt::print("Training on {}, against {} CPU threads.\n\n", card.model.empty() ? card.name : card.model,
             tbb::this_task_arena::max_concurrency());
  fmt::print(
      "| Material | Training | Whole encode | Quality | CPU training | CPU quality | CPU time over GPU time "
      "|\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  std::istringstream names(arguments[2]);
  for (std::string name; std::getline(names, name, ',');) {
    const Material material = material_named(name);
    timed_run(material, card, 1);  // Compiles this size's kernels.
    const TimedRun run = timed_run(material, card, epochs);
    std::string cpu_columns = "| |";
    if (run.training_seconds > 0 && material.width * material.height <= kMostCpuTexels) {
      const TimedRun cpu = timed_run(material, {}, epochs);
      cpu_columns = fmt::format("{:.2f} s | {:.2f} dB | {:.1f}", cpu.training_seconds, cpu.psnr,
                                cpu.training_seconds / run.training_seconds);
    }
    fmt::print("| {} {}x{} | {:.2f} s | {:.2f} s | {:.2f} dB | {} |\n", material.name, material.width,
               material.height, run.training_seconds, run.whole_seconds, run.psnr, cpu_columns);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 3, "DEVICE EPOCHS|default MATERIAL[,MATERIAL...]",
                                  weft::bench::compare_with_cpu);
}
