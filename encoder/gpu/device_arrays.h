#pragma once

#include <map>

#include "gpu/device.h"

namespace weft::encoder {

// Arrays on a card, each known by the pointer that kernels get. All are asked for before any is
// allocated, so that a card with too little memory can be told the whole need.
class DeviceArrays {
 public:
  explicit DeviceArrays(gpu::Device& device) : device_(device) {}

  // allocate() sets `pointer`, which must stay where it is until then.
  template <class T>
  void reserve(T*& pointer, size_t count) {
    requests_.push_back(
        {count * sizeof(T), [&pointer](const gpu::Buffer& buffer) { pointer = buffer.as<T>(); }});
  }

  // Every array starts as zeros. Throws gpu::OutOfMemory.
  void allocate() {
    for (const Request& request : requests_) bytes_ += request.bytes;
    device_.require_memory(bytes_);
    for (const Request& request : requests_) {
      const gpu::Buffer buffer = device_.allocate(request.bytes);
      device_.fill(buffer, 0);
      request.point(buffer);
      buffers_[buffer.memory.get()] = buffer;
    }
    requests_.clear();
  }

  template <class T>
  void upload(const T* array, std::type_identity_t<std::span<const T>> values, size_t first = 0) {
    device_.upload(buffers_.at(array), std::as_bytes(values), first * sizeof(T));
  }
  template <class T>
  void download(const T* array, std::type_identity_t<std::span<T>> values) const {
    device_.download(std::as_writable_bytes(values), buffers_.at(array));
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const T* array) const {
    return device_.read<T>(buffers_.at(array));
  }

  [[nodiscard]] uint64_t bytes() const { return bytes_; }

 private:
  struct Request {
    size_t bytes;
    std::function<void(const gpu::Buffer&)> point;
  };

  gpu::Device& device_;
  std::vector<Request> requests_;
  std::map<const void*, gpu::Buffer> buffers_;
  uint64_t bytes_ = 0;
};

}  // namespace weft::encoder
