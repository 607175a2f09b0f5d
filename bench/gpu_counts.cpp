// What training would ask of a card, counted without one. It prints Markdown, from the vendors' compilers.
#include <fmt/core.h>

#include "bench/generated.h"
#include "bench/program.h"
#include "codes/description.h"
#include "encoder/gpu/gpu_backend.h"
#include "encoder/gpu/kernel_source.h"
#include "encoder/plan/planner.h"
#include "tests/emulator/emulated_device.h"
#include "tests/emulator/vendor_compilers.h"

namespace weft::bench {
namespace {

using namespace encoder;

// Runs nothing.
class LaunchCounter final : public gpu::Device {
 public:
  LaunchCounter() : gpu::Device({}) {}

  uint64_t free_memory() override { return UINT64_MAX; }
  gpu::Module compile(const gpu::Source&) override { return {std::make_shared<int>()}; }

  int launches = 0;

 private:
  std::shared_ptr<void> do_allocate(size_t size) override {
    return {operator new(size), [](void* p) { operator delete(p); }};
  }
  void do_upload(void*, std::span<const std::byte>) override {}
  void do_download(std::span<std::byte>, const void*) override {}
  void do_fill(const gpu::Buffer&, uint8_t) override {}
  void do_launch(const gpu::Module&, const std::string&, gpu::Grid, std::span<const gpu::Argument>) override {
    ++launches;
  }
  gpu::Graph do_record(const std::function<void()>& work) override {
    work();
    return {};
  }
  void do_replay(const gpu::Graph&) override {}
  void do_synchronise() override {}
  double do_time(const std::function<void()>&) override { return 0; }
};

// Every shape takes as many.
int launches_in_an_epoch(int steps) {
  const Material material = generate_material(Generated::stones, 128, 128);
  const container::Model plan =
      plan_model(describe(material), find_shape("cell-xs-f2c1"), container::kMaxTierMips);
  const TrainingSet set(material, plan, false);
  Parameters parameters{FloatNetwork(plan.shape, set.outputs, 0), initial_latents(set, plan.shape, 0)};
  Schedule schedule(Effort::standard, set.tiles.size());
  schedule.tiles_per_step = (static_cast<int>(set.tiles.size()) + steps - 1) / steps;
  auto counter = std::make_unique<LaunchCounter>();
  const int& launches = counter->launches;
  const GpuBackend backend(std::make_shared<Card>(std::move(counter)), set, parameters, schedule, 0);
  return launches;
}

int occurrences(const std::string& text, std::string_view word) {
  int count = 0;
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

void print_costs(const gpu::Source& source, const std::string& architecture) {
  const bool nvidia = gpu::describe_architecture(architecture).kind == gpu::Kind::kCuda;
  auto compiled = emulator::compile_with(nvidia ? emulator::Tool::kNvrtc : emulator::Tool::kClangHip, source,
                                         architecture);
  if (!compiled) return fmt::print("| {} | Its compiler is not installed |\n", architecture);
  if (!compiled->ok) throw std::runtime_error(compiled->log);
  const emulator::KernelCost& pass = compiled->kernels["run_pass"];
  if (pass.instructions == 0) return fmt::print("| {} | nvdisasm is not installed |\n", architecture);
  int products = 0;
  for (const char* name : {"HMMA", "v_wmma", "v_mfma"}) products += occurrences(pass.disassembly, name);
  int spilled = 0;
  for (const auto& [name, cost] : compiled->kernels) spilled += cost.spill_bytes;
  fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", architecture, pass.instructions, products,
             nvidia ? std::to_string(pass.loops) : "", pass.registers, pass.shared_bytes,
             compiled->kernels["sum_gradients"].registers, compiled->kernels["move_weights"].registers,
             spilled);
}

// Those of an even material at 5 bpp.
constexpr int kCountedPlanes = 10;

void print_counts(const std::vector<std::string>& arguments) {
  const NamedShape* shape = find_shape(arguments[0]);
  if (shape == nullptr) throw std::runtime_error("there is no shape named " + arguments[0]);
  const int outputs = std::stoi(arguments[1]);
  if (outputs < 1 || outputs > container::kMaxChannels)
    throw std::runtime_error("a material has 1 to 32 channels");
  fmt::print("Launches in a step: {}\n\n", launches_in_an_epoch(2) - launches_in_an_epoch(1));
  fmt::print(
      "| Architecture | Instructions in `run_pass` | Matrix instructions | Loops | Registers "
      "| Shared bytes | Registers in `sum_gradients` | In `move_weights` | Bytes spilled |\n"
      "|---|---|---|---|---|---|---|---|---|\n");
  const container::Shape whole = shape->shape.tiled ? shape->shape.with_planes(kCountedPlanes) : shape->shape;
  const gpu::Source source = kernel_source(NetworkLayout(FloatNetwork(whole, outputs, 0)));
  if (arguments[2] != "all") return print_costs(source, arguments[2]);
  for (const char* architecture : emulator::kArchitectures) print_costs(source, architecture);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 3, "SHAPE CHANNELS ARCHITECTURE|all",
                                  weft::bench::print_counts);
}
