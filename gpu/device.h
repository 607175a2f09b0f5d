// One GPU, with one queue: work runs in the order in which it was asked for. One thread at a time may use a
// Device. Its buffers, modules and graphs may outlive it. Failures throw gpu::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "gpu/source.h"

namespace weft::gpu {

struct DeviceInfo {
  Kind kind = Kind::kEmulated;
  int index = 0;
  std::string name;
  std::string architecture;  // Such as "sm_90" or "gfx1100".
  int wave_size = 32;
  MatrixUnit matrix_unit = MatrixUnit::kNone;
  int multiprocessors = 0;
  uint64_t total_memory = 0;

  // Such as "cuda:0".
  [[nodiscard]] std::string id() const;
};

struct OutOfMemory : Error {
  OutOfMemory(const DeviceInfo& device, uint64_t needed_bytes, uint64_t free_bytes);
  uint64_t needed;
  uint64_t free;
};

// Device memory, aligned to 256 bytes. Copies share it, and the last one frees it.
struct Buffer {
  std::shared_ptr<void> memory;
  size_t size = 0;

  // A pointer for a kernel's arguments. The host must not follow it.
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory.get());
  }
};

struct Module {
  std::shared_ptr<void> handle;
};

// Keep the buffers and modules that a graph uses for as long as it is replayed.
struct Graph {
  std::shared_ptr<void> handle;
};

struct Grid {
  int blocks = 1;
  int threads = 1;
};

// One parameter of a kernel, with exactly that parameter's type. A Buffer stands for its pointer.
using Argument = std::span<const std::byte>;

class Device {
 public:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] virtual uint64_t free_memory() = 0;
  // Throws OutOfMemory now, before a job's many allocations, so that the message gives the whole need.
  void require_memory(uint64_t bytes);

  // The contents are undefined. Throws OutOfMemory.
  [[nodiscard]] Buffer allocate(size_t size);
  // These two wait for earlier work, and for the copy. Offsets are in bytes.
  void upload(const Buffer& to, std::span<const std::byte> from, size_t offset = 0);
  void download(std::span<std::byte> to, const Buffer& from, size_t offset = 0);
  void fill(const Buffer& buffer, uint8_t byte);

  // A new buffer with the contents of a vector, array or span.
  template <class Range>
  [[nodiscard]] Buffer copy_of(const Range& values) {
    const auto bytes = std::as_bytes(std::span(values));
    Buffer buffer = allocate(bytes.size());
    upload(buffer, bytes);
    return buffer;
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const Buffer& buffer) {
    std::vector<T> values(buffer.size / sizeof(T));
    download(std::as_writable_bytes(std::span(values)), buffer);
    return values;
  }

  // An error holds the compiler's log.
  [[nodiscard]] virtual Module compile(const Source& source) = 0;
  // Starts the compiler in the background, so that compile() waits less. Any thread may call this at any
  // time.
  virtual void compile_ahead(const Source& /*source*/) {}

  // Queues a WEFT_KERNEL. A grid of no blocks does nothing.
  template <class... Arguments>
  void launch(const Module& module, const std::string& kernel, Grid grid, const Arguments&... arguments) {
    launch_with(module, kernel, grid, std::vector<Argument>{bytes_of(passed(arguments))...});
  }
  void launch_with(const Module& module, const std::string& kernel, Grid grid,
                   std::span<const Argument> arguments);

  // Keeps the launches and fills that `work` asks for, with their arguments, and runs none of them.
  // `work` may ask for nothing else.
  [[nodiscard]] Graph record(const std::function<void()>& work);
  void replay(const Graph& graph);

  void synchronise();
  // The seconds that the device spends on what `work` asks for. Waits for it.
  [[nodiscard]] double time(const std::function<void()>& work);

 protected:
  // Null if there is too little memory.
  virtual std::shared_ptr<void> do_allocate(size_t size) = 0;
  virtual void do_upload(void* to, std::span<const std::byte> from) = 0;
  virtual void do_download(std::span<std::byte> to, const void* from) = 0;
  virtual void do_fill(const Buffer& buffer, uint8_t byte) = 0;
  virtual void do_launch(const Module& module, const std::string& kernel, Grid grid,
                         std::span<const Argument> arguments) = 0;
  virtual Graph do_record(const std::function<void()>& work) = 0;
  virtual void do_replay(const Graph& graph) = 0;
  virtual void do_synchronise() = 0;
  virtual double do_time(const std::function<void()>& work) = 0;

 private:
  static void* passed(const Buffer& buffer) { return buffer.memory.get(); }
  template <class T>
  static const T& passed(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return value;
  }
  template <class T>
  static Argument bytes_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
  }
  void refuse_while_recording(const char* action) const;

  DeviceInfo info_;
  bool recording_ = false;
};

}  // namespace weft::gpu
