// Compiles only if gpu/vendor_api.h agrees with CUDA's headers or, with CHECK_HIP, with HIP's.
// CHECK_HIP=N also insists on ROCm N's, since a compiler falls back to the system's without a word.
#include <cstddef>
#include <type_traits>

#ifdef CHECK_HIP
#define __HIP_DISABLE_CPP_FUNCTIONS__  // They overload hipMalloc.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#define THEIRS(cuda, hip) hip
#else
#include <cuda.h>
#include <nvrtc.h>
#define THEIRS(cuda, hip) cuda
#endif

#include "gpu/vendor_api.h"

namespace weft::gpu {

// Whether a call passes the two alike. Our void stands for anything, and CUDA's addresses are integers.
template <class Ours, class Theirs>
constexpr bool alike() {
  if constexpr (std::is_void_v<Ours>) {
    return true;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else if constexpr (std::is_pointer_v<Ours>) {
    return std::is_void_v<std::remove_pointer_t<Ours>> &&
           std::is_same_v<std::remove_cv_t<Theirs>, unsigned long long>;
  } else {
    return sizeof(Ours) == sizeof(Theirs) && !std::is_pointer_v<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <class Ours>
struct Prototype;
template <class Result, class... Parameters>
struct Prototype<Result(Parameters...)> {
  template <class TheirResult, class... Theirs>
  static constexpr bool fits(TheirResult (*)(Theirs...)) {
    return alike<Result, TheirResult>() && (alike<Parameters, Theirs>() && ...);
  }
};
static_assert(!Prototype<int(int*)>::fits(static_cast<int (*)(size_t*)>(nullptr)));

#define SHARED(name, cuda, hip, ...) \
  static_assert(Prototype<int(__VA_ARGS__)>::fits(&::THEIRS(cuda, hip)), #name);
#define OWN(name, result, ...) static_assert(Prototype<result(__VA_ARGS__)>::fits(&::name), #name);
WEFT_DRIVER_FUNCTIONS(SHARED)
WEFT_COMPILER_FUNCTIONS(SHARED)
#ifdef CHECK_HIP
WEFT_HIP_ONLY_FUNCTIONS(OWN)
#else
WEFT_CUDA_ONLY_FUNCTIONS(OWN)
WEFT_NVRTC_ONLY_FUNCTIONS(OWN)
#endif

static_assert(kStatusOutOfMemory == THEIRS(CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory));
static_assert(kStatusNoDevice == THEIRS(CUDA_ERROR_NO_DEVICE, hipErrorNoDevice));
static_assert(kNonBlockingStream == THEIRS(CU_STREAM_NON_BLOCKING, hipStreamNonBlocking));
static_assert(kRelaxedCapture == THEIRS(CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed));
#ifdef CHECK_HIP
static_assert(CHECK_HIP == 1 || CHECK_HIP == HIP_VERSION_MAJOR, "these are another release's headers");
static_assert(kHipMultiprocessorCount == hipDeviceAttributeMultiprocessorCount);
static_assert(kHipPropertiesRoom >= sizeof(hipDeviceProp_t));
static_assert((HIP_VERSION_MAJOR < 6 ? kHip5ArchitectureOffset : kHip6ArchitectureOffset) ==
              offsetof(hipDeviceProp_t, gcnArchName));
#else
static_assert(kCudaMultiprocessorCount == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(kCudaCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kCudaCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
#endif

}  // namespace weft::gpu
