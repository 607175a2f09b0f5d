#include "gpu/device.h"

#include <fmt/core.h>

namespace weft::gpu {
namespace {

constexpr int kMostThreads = 1024;

double mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

std::byte* checked_part(const Buffer& buffer, size_t offset, size_t size) {
  if (offset > buffer.size || size > buffer.size - offset)
    throw Error(fmt::format("{} bytes at {} do not fit a GPU buffer of {}", size, offset, buffer.size));
  return buffer.as<std::byte>() + offset;
}

}  // namespace

std::string DeviceInfo::id() const { return fmt::format("{}:{}", name_of(kind), index); }

OutOfMemory::OutOfMemory(const DeviceInfo& device, uint64_t needed_bytes, uint64_t free_bytes)
    : Error(fmt::format("{} ({}) has too little memory: {:.1f} MiB are needed and {:.1f} MiB are free; "
                        "close other programs that use it, or use --device cpu",
                        device.id(), device.name, mebibytes(needed_bytes), mebibytes(free_bytes))),
      needed(needed_bytes),
      free(free_bytes) {}

void Device::require_memory(uint64_t bytes) {
  if (const uint64_t free = free_memory(); bytes > free) throw OutOfMemory(info_, bytes, free);
}

Buffer Device::allocate(size_t size) {
  refuse_while_recording("allocate");
  if (size == 0) return {};
  Buffer buffer{do_allocate(size), size};
  if (!buffer.memory) throw OutOfMemory(info_, size, free_memory());
  return buffer;
}

void Device::upload(const Buffer& to, std::span<const std::byte> from, size_t offset) {
  refuse_while_recording("upload");
  std::byte* part = checked_part(to, offset, from.size());
  if (!from.empty()) do_upload(part, from);
}

void Device::download(std::span<std::byte> to, const Buffer& from, size_t offset) {
  refuse_while_recording("download");
  const std::byte* part = checked_part(from, offset, to.size());
  if (!to.empty()) do_download(to, part);
}

void Device::fill(const Buffer& buffer, uint8_t byte) {
  if (buffer.size > 0) do_fill(buffer, byte);
}

void Device::launch_with(const Module& module, const std::string& kernel, Grid grid,
                         std::span<const Argument> arguments) {
  if (!module.handle) throw Error(kernel + " cannot be launched from an empty module");
  if (grid.blocks < 0 || grid.threads < 1 || grid.threads > kMostThreads)
    throw Error(fmt::format("{} cannot run as {} blocks of {} threads", kernel, grid.blocks, grid.threads));
  if (grid.blocks > 0) do_launch(module, kernel, grid, arguments);
}

Graph Device::record(const std::function<void()>& work) {
  refuse_while_recording("record");
  struct Recording {
    bool& flag;
    ~Recording() { flag = false; }
  } const recording{recording_ = true};
  return do_record(work);
}

void Device::replay(const Graph& graph) {
  refuse_while_recording("replay");
  if (!graph.handle) throw Error("a graph that was never recorded cannot be replayed");
  do_replay(graph);
}

void Device::synchronise() {
  refuse_while_recording("wait");
  do_synchronise();
}

double Device::time(const std::function<void()>& work) {
  refuse_while_recording("time");
  return do_time(work);
}

void Device::refuse_while_recording(const char* action) const {
  if (recording_) throw Error(fmt::format("{} cannot {} while it records a graph", info_.id(), action));
}

}  // namespace weft::gpu
