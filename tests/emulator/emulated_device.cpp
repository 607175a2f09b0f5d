#include "tests/emulator/emulated_device.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <chrono>
#include <cstring>

#include "tests/emulator/host_compiler.h"
#include "tests/emulator/runtime.h"
#include "tests/emulator/scheduler.h"

namespace weft::emulator {
namespace {

using Steps = std::vector<std::function<void()>>;

const KernelEntry& checked_entry(const gpu::Module& module, const std::string& kernel, gpu::Grid grid,
                                 std::span<const gpu::Argument> arguments) {
  const auto* entry =
      static_cast<const KernelEntry*>(dlsym(module.handle.get(), ("weft_entry_" + kernel).c_str()));
  if (entry == nullptr) throw gpu::Error("the module has no kernel named " + kernel);
  if (grid.threads > entry->most_threads)
    throw gpu::Error(
        fmt::format("{} takes at most {} threads, not {}", kernel, entry->most_threads, grid.threads));
  if (std::ssize(arguments) != entry->parameter_count)
    throw gpu::Error(
        fmt::format("{} takes {} arguments, not {}", kernel, entry->parameter_count, arguments.size()));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].size() == entry->parameter_sizes[i]) continue;
    throw gpu::Error(fmt::format("argument {} of {} has {} bytes, not {}", i, kernel,
                                 entry->parameter_sizes[i], arguments[i].size()));
  }
  return *entry;
}

class EmulatedDevice final : public gpu::Device {
 public:
  EmulatedDevice(gpu::DeviceInfo info, const Options& options)
      : Device(std::move(info)), optimisation_(options.optimisation), next_seed_(options.seed * 1'000'003U) {}

  uint64_t free_memory() override { return info().total_memory - *allocated_; }

  gpu::Module compile(const gpu::Source& source) override {
    const auto library = compile_for_host(source, info().matrix_unit, info().wave_size, optimisation_);
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) throw gpu::Error(dlerror());
    return {{handle, dlclose}};
  }

 private:
  std::shared_ptr<void> do_allocate(size_t size) override {
    if (size > free_memory()) return nullptr;
    static constexpr std::align_val_t kAlignment{256};
    auto* memory = static_cast<std::byte*>(operator new(size, kAlignment));
    poison({memory, size});
    *allocated_ += size;
    return {memory, [allocated = allocated_, size](void* owned) {
              *allocated -= size;
              operator delete(owned, kAlignment);
            }};
  }

  void do_upload(void* to, std::span<const std::byte> from) override {
    std::memcpy(to, from.data(), from.size());
  }
  void do_download(std::span<std::byte> to, const void* from) override {
    std::memcpy(to.data(), from, to.size());
  }

  void do_fill(const gpu::Buffer& buffer, uint8_t byte) override {
    submit([memory = buffer.memory.get(), size = buffer.size, byte] { std::memset(memory, byte, size); });
  }

  void do_launch(const gpu::Module& module, const std::string& kernel, gpu::Grid grid,
                 std::span<const gpu::Argument> arguments) override {
    const auto call = checked_entry(module, kernel, grid, arguments).call;
    std::vector<std::vector<std::byte>> copies;
    for (const gpu::Argument argument : arguments) copies.emplace_back(argument.begin(), argument.end());
    submit([this, call, kernel, grid, copies] {
      std::vector<const void*> pointers(copies.size());
      for (size_t i = 0; i < copies.size(); ++i) pointers[i] = copies[i].data();
      try {
        run(grid, info().wave_size, next_seed_++, [&] { call(pointers.data()); });
      } catch (const gpu::Error& error) {
        throw gpu::Error(kernel + ", " + error.what());
      }
    });
  }

  gpu::Graph do_record(const std::function<void()>& work) override {
    const auto steps = std::make_shared<Steps>();
    recorded_ = steps;
    work();
    recorded_.reset();
    return {steps};
  }

  void do_replay(const gpu::Graph& graph) override {
    for (const auto& step : *static_cast<const Steps*>(graph.handle.get())) step();
  }

  void do_synchronise() override {}

  double do_time(const std::function<void()>& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void submit(std::function<void()> step) {
    if (const auto steps = recorded_.lock()) return steps->push_back(std::move(step));
    step();
  }

  int optimisation_;
  uint32_t next_seed_;
  std::shared_ptr<uint64_t> allocated_ = std::make_shared<uint64_t>(0);
  std::weak_ptr<Steps> recorded_;
};

}  // namespace

std::unique_ptr<gpu::Device> make_device(const std::string& architecture, const Options& options) {
  const gpu::Architecture traits = gpu::describe_architecture(architecture);
  return std::make_unique<EmulatedDevice>(
      gpu::DeviceInfo{gpu::Kind::kEmulated, 0, "emulated " + architecture, architecture, traits.wave_size,
                      traits.matrix_unit, options.multiprocessors, options.memory},
      options);
}

std::unique_ptr<gpu::Device> make_device(gpu::MatrixUnit unit, int wave_size, const Options& options) {
  for (const char* architecture : kDistinctArchitectures) {
    const gpu::Architecture traits = gpu::describe_architecture(architecture);
    if (traits.matrix_unit == unit && traits.wave_size == wave_size)
      return make_device(architecture, options);
  }
  throw gpu::Error(fmt::format("no card has the unit {} at wave size {}", name_of(unit), wave_size));
}

}  // namespace weft::emulator
