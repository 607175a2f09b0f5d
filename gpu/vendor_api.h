// The vendors' functions, declared here so that a build needs no toolkit. HIP copies CUDA's calls, so one
// list serves both. Each returns 0 for success. tests/gpu checks the lists against the vendors' headers.
#pragma once

#include <cstddef>

namespace weft::gpu {

static_assert(sizeof(void*) == 8, "CUDA's device addresses are passed as pointers");

using Handle = void*;

// X(our name, CUDA's, HIP's, parameters...)
#define WEFT_DRIVER_FUNCTIONS(X)                                                                             \
  X(initialise, cuInit, hipInit, unsigned)                                                                   \
  X(version, cuDriverGetVersion, hipRuntimeGetVersion, int*)                                                 \
  X(device_count, cuDeviceGetCount, hipGetDeviceCount, int*)                                                 \
  X(get_device, cuDeviceGet, hipDeviceGet, int*, int)                                                        \
  X(device_name, cuDeviceGetName, hipDeviceGetName, char*, int, int)                                         \
  X(attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, int*, int, int)                                  \
  X(total_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, size_t*, int)                                      \
  X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, size_t*, size_t*)                                           \
  X(allocate, cuMemAlloc_v2, hipMalloc, Handle*, size_t)                                                     \
  X(release, cuMemFree_v2, hipFree, Handle)                                                                  \
  X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, Handle, const void*, size_t, Handle)                   \
  X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, void*, const void*, size_t, Handle)                  \
  X(fill, cuMemsetD8Async, hipMemsetD8Async, Handle, unsigned char, size_t, Handle)                          \
  X(load_module, cuModuleLoadData, hipModuleLoadData, Handle*, const void*)                                  \
  X(unload_module, cuModuleUnload, hipModuleUnload, Handle)                                                  \
  X(get_function, cuModuleGetFunction, hipModuleGetFunction, Handle*, Handle, const char*)                   \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, \
    unsigned, unsigned, Handle, void**, void**)                                                              \
  X(create_stream, cuStreamCreate, hipStreamCreateWithFlags, Handle*, unsigned)                              \
  X(destroy_stream, cuStreamDestroy_v2, hipStreamDestroy, Handle)                                            \
  X(wait_for_stream, cuStreamSynchronize, hipStreamSynchronize, Handle)                                      \
  X(begin_capture, cuStreamBeginCapture_v2, hipStreamBeginCapture, Handle, int)                              \
  X(end_capture, cuStreamEndCapture, hipStreamEndCapture, Handle, Handle*)                                   \
  X(destroy_graph, cuGraphDestroy, hipGraphDestroy, Handle)                                                  \
  X(instantiate, cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags, Handle*, Handle,                 \
    unsigned long long)                                                                                      \
  X(destroy_instance, cuGraphExecDestroy, hipGraphExecDestroy, Handle)                                       \
  X(launch_instance, cuGraphLaunch, hipGraphLaunch, Handle, Handle)                                          \
  X(create_event, cuEventCreate, hipEventCreateWithFlags, Handle*, unsigned)                                 \
  X(destroy_event, cuEventDestroy_v2, hipEventDestroy, Handle)                                               \
  X(record_event, cuEventRecord, hipEventRecord, Handle, Handle)                                             \
  X(elapsed_milliseconds, cuEventElapsedTime, hipEventElapsedTime, float*, Handle, Handle)

// X(name, result, parameters...)
#define WEFT_CUDA_ONLY_FUNCTIONS(X)              \
  X(cuGetErrorString, int, int, const char**)    \
  X(cuDevicePrimaryCtxRetain, int, Handle*, int) \
  X(cuDevicePrimaryCtxRelease_v2, int, int)      \
  X(cuCtxSetCurrent, int, Handle)
#define WEFT_HIP_ONLY_FUNCTIONS(X)       \
  X(hipGetErrorString, const char*, int) \
  X(hipSetDevice, int, int)              \
  X(hipGetDeviceProperties, int, void*, int)

// X(our name, NVRTC's, hipRTC's, parameters...)
#define WEFT_COMPILER_FUNCTIONS(X)                                                                         \
  X(version, nvrtcVersion, hiprtcVersion, int*, int*)                                                      \
  X(create, nvrtcCreateProgram, hiprtcCreateProgram, Handle*, const char*, const char*, int, const char**, \
    const char**)                                                                                          \
  X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, Handle*)                                           \
  X(compile, nvrtcCompileProgram, hiprtcCompileProgram, Handle, int, const char**)                         \
  X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, Handle, size_t*)                            \
  X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, Handle, char*)                                           \
  X(code_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, Handle, size_t*)                                      \
  X(code, nvrtcGetCUBIN, hiprtcGetCode, Handle, char*)
#define WEFT_NVRTC_ONLY_FUNCTIONS(X)       \
  X(nvrtcGetNumSupportedArchs, int, int*)  \
  X(nvrtcGetSupportedArchs, int, int*)     \
  X(nvrtcGetPTXSize, int, Handle, size_t*) \
  X(nvrtcGetPTX, int, Handle, char*)

#define WEFT_SHARED_MEMBER(name, cuda, hip, ...) int (*name)(__VA_ARGS__) = nullptr;
#define WEFT_OWN_MEMBER(name, result, ...) result (*name)(__VA_ARGS__) = nullptr;
struct DriverApi {
  WEFT_DRIVER_FUNCTIONS(WEFT_SHARED_MEMBER)
  WEFT_CUDA_ONLY_FUNCTIONS(WEFT_OWN_MEMBER)
  WEFT_HIP_ONLY_FUNCTIONS(WEFT_OWN_MEMBER)
};
struct CompilerApi {
  WEFT_COMPILER_FUNCTIONS(WEFT_SHARED_MEMBER)
  WEFT_NVRTC_ONLY_FUNCTIONS(WEFT_OWN_MEMBER)
};
#undef WEFT_SHARED_MEMBER
#undef WEFT_OWN_MEMBER

// The same in both.
constexpr int kStatusOutOfMemory = 2;
constexpr int kStatusNoDevice = 100;
constexpr unsigned kNonBlockingStream = 1;
constexpr int kRelaxedCapture = 2;

constexpr int kCudaMultiprocessorCount = 16;
constexpr int kCudaCapabilityMajor = 75;
constexpr int kCudaCapabilityMinor = 76;
constexpr int kHipMultiprocessorCount = 63;

// HIP gives an architecture's name only inside hipDeviceProp_t, which ROCm 6 laid out anew.
constexpr size_t kHipPropertiesRoom = 4096;
constexpr size_t kHip5ArchitectureOffset = 396;
constexpr size_t kHip6ArchitectureOffset = 1160;

}  // namespace weft::gpu
