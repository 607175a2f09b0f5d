// What the benchmarks need of CUDA's runtime, beyond the emulator's. A texture here holds no texels.
#pragma once

#include <cuda_runtime.h>

#include <chrono>

#define __device__
#define __grid_constant__

enum { cudaDevAttrMultiProcessorCount };
inline cudaError_t cudaDeviceGetAttribute(int* value, int, int) { return *value = 1, cudaSuccess; }

using cudaEvent_t = std::chrono::steady_clock::time_point*;
inline cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return *event = new std::chrono::steady_clock::time_point, cudaSuccess;
}
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }
inline cudaError_t cudaEventRecord(cudaEvent_t event) {
  return *event = std::chrono::steady_clock::now(), cudaSuccess;
}
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count(), cudaSuccess;
}

enum { cudaChannelFormatKindUnsignedBlockCompressed7, cudaResourceTypeArray, cudaReadModeNormalizedFloat };
using cudaTextureObject_t = unsigned long long;
using cudaArray_t = struct EmulatedArray*;
struct cudaChannelFormatDesc {};
struct cudaTextureDesc {
  int readMode;
};
struct cudaResourceDesc {
  int resType;
  struct {
    struct {
      cudaArray_t array;
    } array;
  } res;
};
struct float4 {
  float x, y, z, w;
};

template <int Kind>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  return {};
}
inline cudaError_t cudaMallocArray(cudaArray_t*, const cudaChannelFormatDesc*, size_t width, size_t height) {
  return width % 4 == 0 && height % 4 == 0 ? cudaSuccess : cudaErrorInvalidValue;
}
inline cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t,
                                       cudaMemcpyKind) {
  return cudaSuccess;
}
inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t*, const cudaResourceDesc*,
                                           const cudaTextureDesc*, const void*) {
  return cudaSuccess;
}
template <class Texel>
Texel tex2D(cudaTextureObject_t, float, float) {
  return {};
}
