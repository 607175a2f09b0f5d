// A Device on the CUDA driver or the HIP runtime.
#include <future>
#include <map>
#include <mutex>

#include "gpu/compiler.h"
#include "gpu/driver.h"

namespace weft::gpu {
namespace {

// A device's context and stream. Whatever was made on it shares it, and so keeps it alive.
class Queue {
 public:
  Queue(const Driver& driver, int index) : driver_(driver), index_(index), device_(driver.device_at(index)) {
    if (driver_.kind() == Kind::kCuda)
      driver_.check(driver_.cuDevicePrimaryCtxRetain(&context_, device_), "open a device");
    int status = select();
    if (status == 0) status = driver_.create_stream(&stream_, kNonBlockingStream);
    if (status != 0) release_context();
    driver_.check(status, "open a device");
  }
  ~Queue() {
    destroy(driver_.destroy_stream, stream_);
    release_context();
  }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  // The current device belongs to the thread, and other code may have changed it.
  [[nodiscard]] const Driver& selected() const {
    driver_.check(select(), "select a device");
    return driver_;
  }
  [[nodiscard]] Handle stream() const { return stream_; }

  // Waits, since queued work may still use it. A destructor has no way to report a failure.
  void destroy(int (*function)(Handle), Handle handle) const {
    select();
    if (!capturing) driver_.wait_for_stream(stream_);
    function(handle);
  }

  bool capturing = false;

 private:
  int select() const {
    return driver_.kind() == Kind::kCuda ? driver_.cuCtxSetCurrent(context_) : driver_.hipSetDevice(index_);
  }
  void release_context() const {
    if (context_ != nullptr) driver_.cuDevicePrimaryCtxRelease_v2(device_);
  }

  Driver driver_;
  int index_;
  int device_;
  Handle context_ = nullptr;
  Handle stream_ = nullptr;
};

struct LoadedModule {
  std::string code;  // HIP may read it again at a kernel's first launch.
  std::shared_ptr<void> module;
  std::map<std::string, Handle> kernels;
};

class DriverDevice final : public Device {
 public:
  DriverDevice(const Driver& driver, int index)
      : Device(driver.describe(index)),
        compiler_(driver.kind(), driver.major_version()),
        queue_(std::make_shared<Queue>(driver, index)) {}

  uint64_t free_memory() override {
    const Driver& driver = queue_->selected();
    size_t free = 0, total = 0;
    driver.check(driver.memory_info(&free, &total), "measure free memory");
    return free;
  }

  Module compile(const Source& source) override {
    auto loaded = std::make_shared<LoadedModule>();
    const std::shared_future<std::string> started = find_started(source);
    loaded->code = started.valid() ? started.get() : code_for(source);
    const Driver& driver = queue_->selected();
    Handle module = nullptr;
    driver.check(driver.load_module(&module, loaded->code.data()),
                 "load code from " + compiler_.version() + ", which may need a newer driver");
    loaded->module = own(module, driver.unload_module);
    return {loaded};
  }

  void compile_ahead(const Source& source) override {
    const std::string key = cache_key(source, {});
    const std::lock_guard lock(started_mutex_);
    if (!started_.contains(key)) started_[key] = std::async([this, source] { return code_for(source); });
  }

 private:
  [[nodiscard]] std::string code_for(const Source& source) const {
    return compiler_.code_for(source, info().architecture, KernelCache::for_user());
  }

  std::shared_future<std::string> find_started(const Source& source) {
    const std::lock_guard lock(started_mutex_);
    const auto found = started_.find(cache_key(source, {}));
    return found == started_.end() ? std::shared_future<std::string>() : found->second;
  }

  std::shared_ptr<void> own(Handle handle, int (*destroy)(Handle)) const {
    return {handle, [queue = queue_, destroy](Handle owned) { queue->destroy(destroy, owned); }};
  }

  std::shared_ptr<void> do_allocate(size_t size) override {
    const Driver& driver = queue_->selected();
    Handle memory = nullptr;
    const int status = driver.allocate(&memory, size);
    if (status == kStatusOutOfMemory) return nullptr;
    driver.check(status, "allocate memory");
    return own(memory, driver.release);
  }

  void do_upload(void* to, std::span<const std::byte> from) override {
    const Driver& driver = queue_->selected();
    driver.check(driver.upload(to, from.data(), from.size(), queue_->stream()), "copy to the device");
    do_synchronise();
  }

  void do_download(std::span<std::byte> to, const void* from) override {
    const Driver& driver = queue_->selected();
    driver.check(driver.download(to.data(), from, to.size(), queue_->stream()), "copy from the device");
    do_synchronise();
  }

  void do_fill(const Buffer& buffer, uint8_t byte) override {
    const Driver& driver = queue_->selected();
    driver.check(driver.fill(buffer.memory.get(), byte, buffer.size, queue_->stream()), "fill memory");
  }

  void do_launch(const Module& module, const std::string& kernel, Grid grid,
                 std::span<const Argument> arguments) override {
    const Driver& driver = queue_->selected();
    auto& loaded = *static_cast<LoadedModule*>(module.handle.get());
    Handle& function = loaded.kernels[kernel];
    if (function == nullptr)
      driver.check(driver.get_function(&function, loaded.module.get(), kernel.c_str()), "find " + kernel);
    std::vector<void*> pointers;
    for (const Argument argument : arguments) pointers.push_back(const_cast<std::byte*>(argument.data()));
    driver.check(driver.launch(function, grid.blocks, 1, 1, grid.threads, 1, 1, 0, queue_->stream(),
                               pointers.data(), nullptr),
                 "launch " + kernel);
  }

  Graph do_record(const std::function<void()>& work) override {
    const Driver& driver = queue_->selected();
    driver.check(driver.begin_capture(queue_->stream(), kRelaxedCapture), "record a graph");
    queue_->capturing = true;
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      // The capture must end, or the stream is of no more use.
      failure = std::current_exception();
    }
    queue_->capturing = false;
    Handle graph = nullptr, instance = nullptr;
    int status = driver.end_capture(queue_->stream(), &graph);
    if (status == 0 && !failure) status = driver.instantiate(&instance, graph, 0);
    // Some HIP releases read the graph when its instance is launched.
    const auto kept = graph != nullptr ? own(graph, driver.destroy_graph) : nullptr;
    if (failure) std::rethrow_exception(failure);
    driver.check(status, "record a graph");
    return {{instance, [queue = queue_, destroy = driver.destroy_instance, kept](Handle owned) {
               queue->destroy(destroy, owned);
             }}};
  }

  void do_replay(const Graph& graph) override {
    const Driver& driver = queue_->selected();
    driver.check(driver.launch_instance(graph.handle.get(), queue_->stream()), "replay a graph");
  }

  void do_synchronise() override {
    const Driver& driver = queue_->selected();
    driver.check(driver.wait_for_stream(queue_->stream()), "finish its work");
  }

  std::shared_ptr<void> mark_time() const {
    const Driver& driver = queue_->selected();
    Handle event = nullptr;
    driver.check(driver.create_event(&event, 0), "make a timer");
    auto owned = own(event, driver.destroy_event);
    driver.check(driver.record_event(event, queue_->stream()), "set a timer");
    return owned;
  }

  double do_time(const std::function<void()>& work) override {
    const auto start = mark_time();
    work();
    const auto end = mark_time();
    do_synchronise();
    const Driver& driver = queue_->selected();
    float milliseconds = 0;
    driver.check(driver.elapsed_milliseconds(&milliseconds, start.get(), end.get()), "read a timer");
    return milliseconds / 1000.0;
  }

  Compiler compiler_;
  std::shared_ptr<Queue> queue_;
  std::mutex started_mutex_;
  // By their sources' keys. They use the compiler, so they come after it and end before it.
  std::map<std::string, std::shared_future<std::string>> started_;
};

}  // namespace

std::unique_ptr<Device> open_on_driver(const Driver& driver, int index) {
  return std::make_unique<DriverDevice>(driver, index);
}

}  // namespace weft::gpu
