// Host code that stands in for CUB's sort and prefix sum. Like them, it uses the memory that it asks for.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>

namespace cub {

inline cudaError_t use_memory(void* memory, size_t& size, size_t needed) {
  if (memory == nullptr) size = needed;
  if (size < needed) return cudaErrorInvalidValue;
  return memory == nullptr ? cudaSuccess : cudaMemsetAsync(memory, 0xfd, needed);
}

struct DeviceRadixSort {
  template <class Key>
  static cudaError_t SortKeys(void* memory, size_t& size, const Key* in, Key* out, int count, int first_bit,
                              int end_bit, cudaStream_t) {
    const cudaError_t status = use_memory(memory, size, 300 + sizeof(Key) * count);
    if (memory == nullptr || status != cudaSuccess) return status;
    const Key mask = (Key{1} << end_bit) - (Key{1} << first_bit);
    std::copy(in, in + count, out);
    std::sort(out, out + count, [mask](Key a, Key b) { return (a & mask) < (b & mask); });
    return cudaSuccess;
  }
};

struct DeviceScan {
  static cudaError_t InclusiveSum(void* memory, size_t& size, const int* in, int* out, int count,
                                  cudaStream_t) {
    const cudaError_t status = use_memory(memory, size, 1000);
    if (memory == nullptr || status != cudaSuccess) return status;
    for (int i = 0, sum = 0; i < count; ++i) out[i] = sum += in[i];
    return cudaSuccess;
  }
};

}  // namespace cub
