// Stands in for the CUDA driver and NVRTC, with the emulator as its one card, so that any of Weft's programs
// can run its kernels with no GPU. Name it in WEFT_CUDA_LIBRARY and WEFT_NVRTC_LIBRARY.
// Every call finishes before it returns, and one thread's call at a time runs on the card.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <functional>
#include <mutex>
#include <utility>

#include "gpu/vendor_api.h"
#include "tests/emulator/host_compiler.h"
#include "tests/emulator/runtime.h"
#include "tests/emulator/scheduler.h"
#include "tests/emulator/workshop.h"

namespace {

namespace emulator = weft::emulator;
namespace gpu = weft::gpu;
using gpu::Handle;
using Clock = std::chrono::steady_clock;
using Work = std::vector<std::function<void()>>;

constexpr int kCapability = 90, kWaveSize = 32, kMultiprocessors = 2;
constexpr size_t kMemory = size_t{4} << 30;
constexpr std::align_val_t kAlignment{256};
constexpr int kInvalid = 1, kCompilationFailed = 6;

struct Stream {
  Work* capture = nullptr;
};

struct Program {
  gpu::Source source;
  std::string log;
  std::string code;  // A shared library's size in decimal, a line break, and the library.
};

std::mutex card;
thread_local std::string last_problem;

template <class T>
T& as(Handle handle) {
  return *static_cast<T*>(handle);
}

template <class T>
int give(T* out, std::type_identity_t<T> value) {
  *out = value;
  return 0;
}

template <class T>
int discard(Handle handle) {
  delete static_cast<T*>(handle);
  return 0;
}

int give_bytes(char* out, const std::string& bytes) {
  std::memcpy(out, bytes.c_str(), bytes.size() + 1);
  return 0;
}

int refuse(const std::string& problem) {
  last_problem = problem;
  return kInvalid;
}

int attempt(const std::function<void()>& action) {
  try {
    action();
    return 0;
  } catch (const std::exception& error) {
    return refuse(error.what());
  }
}

int submit(Handle stream, const std::function<void()>& step) {
  if (Work* capture = as<Stream>(stream).capture) return attempt([&] { capture->push_back(step); });
  const std::lock_guard one_at_a_time(card);
  return attempt(step);
}

}  // namespace

extern "C" {
int cuInit(unsigned) {
  // Kernels call back into the emulator, so its symbols must be global.
  Dl_info self{};
  dladdr(&card, &self);
  return dlopen(self.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NOLOAD) != nullptr ? 0 : refuse(dlerror());
}
int cuGetErrorString(int, const char** text) { return give(text, last_problem.c_str()); }
int cuDriverGetVersion(int* version) { return give(version, 13000); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int, int) { return give_bytes(name, "Emulated card"); }
int cuDeviceGetAttribute(int* value, int which, int) {
  if (which == gpu::kCudaMultiprocessorCount) return give(value, kMultiprocessors);
  if (which == gpu::kCudaCapabilityMajor) return give(value, kCapability / 10);
  return which == gpu::kCudaCapabilityMinor ? give(value, kCapability % 10) : refuse("no such attribute");
}
int cuDeviceTotalMem_v2(size_t* size, int) { return give(size, kMemory); }
int cuDevicePrimaryCtxRetain(Handle* context, int) { return give(context, &card); }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(Handle) { return 0; }

int cuMemGetInfo_v2(size_t* free, size_t* total) { return give(free, kMemory) + give(total, kMemory); }
int cuMemAlloc_v2(Handle* memory, size_t size) {
  *memory = size <= kMemory ? operator new(size, kAlignment, std::nothrow) : nullptr;
  if (*memory == nullptr) return gpu::kStatusOutOfMemory;
  emulator::poison({static_cast<std::byte*>(*memory), size});
  return 0;
}
int cuMemFree_v2(Handle memory) {
  operator delete(memory, kAlignment);
  return 0;
}
int cuMemcpyHtoDAsync_v2(Handle to, const void* from, size_t size, Handle stream) {
  return submit(stream, [=] { std::memcpy(to, from, size); });
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, Handle stream) {
  return submit(stream, [=] { std::memcpy(to, from, size); });
}
int cuMemsetD8Async(Handle to, unsigned char byte, size_t size, Handle stream) {
  return submit(stream, [=] { std::memset(to, byte, size); });
}

int cuModuleLoadData(Handle* module, const void* code) {
  return attempt([&] {
    char* line_break = nullptr;
    const size_t size = std::strtoull(static_cast<const char*>(code), &line_break, 10);
    const emulator::Workshop workshop({});
    workshop.write("kernel.so", {line_break + 1, size});
    *module = dlopen(workshop.path("kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (*module == nullptr) throw gpu::Error(dlerror());
  });
}
int cuModuleUnload(Handle module) { return dlclose(module); }
int cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  *function = dlsym(module, (std::string("weft_entry_") + name).c_str());
  return *function != nullptr ? 0 : refuse("the module has no such kernel");
}
int cuLaunchKernel(Handle function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                   unsigned threads_y, unsigned threads_z, unsigned shared_bytes, Handle stream,
                   void** arguments, void**) {
  const auto& entry = as<emulator::KernelEntry>(function);
  if (blocks_y * blocks_z * threads_y * threads_z != 1 || shared_bytes != 0)
    return refuse("the emulator has one dimension, and no dynamic shared memory");
  if (static_cast<int>(threads) > entry.most_threads) return refuse("the block has too many threads");
  std::vector<std::string> copies(entry.parameter_count);
  for (size_t i = 0; i < copies.size(); ++i)
    copies[i].assign(static_cast<const char*>(arguments[i]), entry.parameter_sizes[i]);
  return submit(stream, [=, call = entry.call] {
    std::vector<const void*> pointers(copies.size());
    for (size_t i = 0; i < copies.size(); ++i) pointers[i] = copies[i].data();
    const auto thread = [call, first = pointers.data()] { call(first); };
    // Unlike emulator::run, this reaches the scheduler that kernels do when the program has its own.
    weft_emulator_launch(
        static_cast<int>(blocks), static_cast<int>(threads), kWaveSize,
        [](const void* copy) { (*static_cast<decltype(&thread)>(copy))(); }, &thread, sizeof(thread));
  });
}

int cuStreamCreate(Handle* stream, unsigned) { return give(stream, new Stream); }
int cuStreamDestroy_v2(Handle stream) { return discard<Stream>(stream); }
int cuStreamSynchronize(Handle stream) {
  return as<Stream>(stream).capture == nullptr ? 0 : refuse("the stream is being captured");
}
int cuStreamBeginCapture_v2(Handle stream, int) { return give(&as<Stream>(stream).capture, new Work); }
int cuStreamEndCapture(Handle stream, Handle* graph) {
  return give(graph, std::exchange(as<Stream>(stream).capture, nullptr));
}
int cuGraphDestroy(Handle graph) { return discard<Work>(graph); }
int cuGraphInstantiateWithFlags(Handle* instance, Handle graph, unsigned long long) {
  return give(instance, new Work(as<Work>(graph)));
}
int cuGraphExecDestroy(Handle instance) { return discard<Work>(instance); }
int cuGraphLaunch(Handle instance, Handle stream) {
  return submit(stream, [=] {
    for (const auto& step : as<Work>(instance)) step();
  });
}

int cuEventCreate(Handle* event, unsigned) { return give(event, new Clock::time_point); }
int cuEventDestroy_v2(Handle event) { return discard<Clock::time_point>(event); }
int cuEventRecord(Handle event, Handle stream) {
  return submit(stream, [=] { as<Clock::time_point>(event) = Clock::now(); });
}
int cuEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  const std::chrono::duration<float, std::milli> time =
      as<Clock::time_point>(end) - as<Clock::time_point>(start);
  return give(milliseconds, time.count());
}

int nvrtcVersion(int* major, int* minor) { return give(major, 0) + give(minor, 0); }
int nvrtcGetNumSupportedArchs(int* count) { return give(count, 1); }
int nvrtcGetSupportedArchs(int* capabilities) { return give(capabilities, kCapability); }
int nvrtcCreateProgram(Handle* program, const char* text, const char*, int count, const char** texts,
                       const char** names) {
  gpu::Source source{text};
  for (int i = 0; i < count; ++i) source.headers.push_back({names[i], texts[i]});
  return give(program, new Program{source, "", ""});
}
int nvrtcDestroyProgram(Handle* program) { return discard<Program>(*program); }
int nvrtcCompileProgram(Handle handle, int count, const char** options) {
  auto& program = as<Program>(handle);
  for (const std::string_view option : std::span(options, count))
    if (option.starts_with("-D")) program.source.definitions.emplace_back(option.substr(2));
  const int status = attempt([&] {
    const auto library = emulator::compile_for_host(program.source, gpu::MatrixUnit::kSm80, kWaveSize, 1);
    const std::string bytes = emulator::Workshop({}).read(library);
    program.code = std::to_string(bytes.size()) + '\n' + bytes;
  });
  if (status != 0) program.log = last_problem;
  return status == 0 ? 0 : kCompilationFailed;
}
int nvrtcGetProgramLogSize(Handle program, size_t* size) {
  return give(size, as<Program>(program).log.size() + 1);
}
int nvrtcGetProgramLog(Handle program, char* log) { return give_bytes(log, as<Program>(program).log); }
int nvrtcGetCUBINSize(Handle program, size_t* size) {
  return give(size, as<Program>(program).code.size() + 1);
}
int nvrtcGetCUBIN(Handle program, char* code) { return give_bytes(code, as<Program>(program).code); }
int nvrtcGetPTXSize(Handle, size_t*) { return kInvalid; }
int nvrtcGetPTX(Handle, char*) { return kInvalid; }

// These compile only if the functions above have the parameters that Weft calls them with.
#define SHARED(name, cuda, hip, ...) int cuda(__VA_ARGS__);
#define OWN(name, result, ...) result name(__VA_ARGS__);
WEFT_DRIVER_FUNCTIONS(SHARED)
WEFT_COMPILER_FUNCTIONS(SHARED)
WEFT_CUDA_ONLY_FUNCTIONS(OWN)
WEFT_NVRTC_ONLY_FUNCTIONS(OWN)
}
