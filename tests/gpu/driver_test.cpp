// The CUDA and HIP devices, on a mock of the vendors' libraries.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <optional>
#include <thread>

#include "gpu/discovery.h"
#include "gpu/library.h"
#include "tests/gpu/expect_error.h"
#include "tests/gpu/mocks/vendor.h"
#include "tests/support/temp_folder.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using gpu::Kind;

constexpr std::array kLibraryVariables = {"WEFT_CUDA_LIBRARY", "WEFT_NVRTC_LIBRARY", "WEFT_HIP_LIBRARY",
                                          "WEFT_HIPRTC_LIBRARY"};

// Sets an environment variable, and puts its value back afterwards.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class MockDriver : public testing::Test {
 protected:
  void SetUp() override {
    use(WEFT_MOCK_VENDOR);
    setenv("WEFT_KERNEL_CACHE", (folder / "cache").c_str(), 1);
  }
  void TearDown() override {
    EXPECT_EQ(mock->live_objects, 0);
    for (const char* variable : kLibraryVariables) unsetenv(variable);
    unsetenv("WEFT_KERNEL_CACHE");
  }

  void use(const char* library) {
    for (const char* variable : kLibraryVariables) setenv(variable, library, 1);
    mock = reinterpret_cast<decltype(&mock_vendor)>(dlsym(dlopen(library, RTLD_NOW), "mock_vendor"))();
    *mock = {};
  }

  // Makes a copy of the mock one of a toolkit's libraries, which has then to be found.
  void install(const fs::path& library) {
    fs::create_directories((folder / library).parent_path());
    fs::copy_file(WEFT_MOCK_VENDOR, folder / library);
    use((folder / library).c_str());
  }

  // Whether the source had to be compiled.
  bool compiles(const gpu::Source& source, gpu::DeviceId id = {}) {
    const int before = mock->compilations;
    const auto device = gpu::open_device(id);
    const gpu::Buffer values = device->copy_of(std::array{1});
    device->launch(device->compile(source), "add", {}, values, 1);
    EXPECT_EQ(device->read<int>(values), std::vector{2});
    return mock->compilations > before;
  }

  TempFolder folder;
  MockVendor* mock = nullptr;
};

std::string summary(const gpu::BackEnd& back_end) {
  std::string text = back_end.compiler + back_end.problem;
  for (const gpu::DeviceInfo& device : back_end.devices) {
    text += "; " + device.id() + ' ' + device.name + ' ' + device.architecture + ' ' +
            std::string(name_of(device.matrix_unit));
    for (const int number : {device.wave_size, device.multiprocessors, int(device.total_memory >> 30)})
      text += ' ' + std::to_string(number);
  }
  return text;
}

TEST(DeviceIds, AreAKindAndAnOptionalNumber) {
  const auto parsed = [](const char* text) {
    const auto id = gpu::parse_device_id(text);
    return id ? gpu::DeviceInfo{id->kind, id->index, "", ""}.id() : "none";
  };
  EXPECT_EQ(parsed("cuda"), "cuda:0");
  EXPECT_EQ(parsed("hip:12"), "hip:12");
  for (const char* text :
       {"", "cpu", "emulated", "cuda:", "cuda1", "cuda12", "cuda:-0", "cuda:1x", "hip: 1", "hip:9999999999"})
    EXPECT_EQ(parsed(text), "none") << text;
  for (const char* text : {"", "sm_", "sm89", "gfx", "gfx11"})
    expect_error([&] { (void)gpu::describe_architecture(text); }, "is not a GPU architecture");
}

TEST_F(MockDriver, DescribesEveryDevice) {
  EXPECT_EQ(summary(gpu::discover()[0]),
            "NVRTC 13.0; cuda:0 Mock 0 sm_89 sm80 32 40 8; cuda:1 Mock 1 sm_120 sm80 32 41 8");
  EXPECT_EQ(summary(gpu::discover()[1]),
            "hipRTC 13.0; hip:0 Mock 0 gfx90a gfx90a 64 40 8; hip:1 Mock 1 gfx1030 none 32 41 8");
  use(WEFT_MOCK_ROCM_6);
  EXPECT_EQ(summary(gpu::discover()[1]),
            "hipRTC 13.0; hip:0 Mock 0 gfx942 gfx942 64 40 8; hip:1 Mock 1 gfx1201 gfx12 32 41 8");
}

TEST_F(MockDriver, SaysWhyABackEndCannotBeUsed) {
  const auto expect_refusal = [](gpu::DeviceId id, const char* words) {
    expect_error([&] { (void)gpu::open_device(id); }, words);
  };
  expect_refusal({Kind::kHip, 2}, "hip:2 cannot be used: the last device is hip:1");
  mock->failing = "create_stream";
  expect_refusal({}, "CUDA could not open a device: mock trouble (error 1)");
  mock->failing = "device_count";
  expect_refusal({Kind::kHip}, "HIP could not start: mock trouble");
  mock->failure = 100;
  expect_refusal({}, "found no GPU");

  mock->failing.clear();
  setenv("WEFT_NVRTC_LIBRARY", (folder / "absent.so").c_str(), 1);
  expect_refusal({}, "name its library in WEFT_NVRTC_LIBRARY");
  EXPECT_EQ(gpu::discover()[0].devices.size(), 2U);
  EXPECT_NE(gpu::discover()[0].problem.find("absent.so"), std::string::npos);
  setenv("WEFT_CUDA_LIBRARY", "libm.so.6", 1);
  expect_refusal({}, "libm.so.6 has no cuInit");
}

TEST(Toolkits, AreSoughtWhereTheEnvironmentSaysAndThenWhereInstallersPutThem) {
  const ScopedVariable path("CUDA_PATH", ""), home("CUDA_HOME", "/home/cuda"), rocm("ROCM_PATH", "/my/rocm");
  const std::vector<std::string> cuda = gpu::toolkit_folders(Kind::kCuda);
  EXPECT_EQ(std::pair(cuda.at(0), cuda.at(1)),
            (std::pair<std::string, std::string>("/home/cuda", "/usr/local/cuda")));
  EXPECT_EQ(gpu::toolkit_folders(Kind::kHip), (std::vector<std::string>{"/my/rocm", "/opt/rocm"}));
}

TEST_F(MockDriver, NvrtcCompilesFromAToolkitThatTheLoaderDoesNotKnow) {
  install("cuda/lib64/libnvrtc.so.99");
  unsetenv("WEFT_NVRTC_LIBRARY");
  const ScopedVariable toolkit("CUDA_PATH", folder / "cuda");
  mock->driver_version = 99'000;
  mock->compiler_minor = 99;
  mock->builtins = "libnvrtc-builtins.so.13.99";
  fs::copy_file(WEFT_MOCK_BUILTINS, folder / "cuda/lib64" / mock->builtins);
  EXPECT_TRUE(compiles({"add"}));
}

TEST_F(MockDriver, ANewRocmIsTakenBeforeTheSystemsOldOne) {
  install("rocm/lib/libamdhip64.so.7");
  fs::create_symlink("libamdhip64.so.7", folder / "rocm/lib/libhiprtc.so.7");
  unsetenv("WEFT_HIP_LIBRARY");
  unsetenv("WEFT_HIPRTC_LIBRARY");
  const ScopedVariable toolkit("ROCM_PATH", folder / "rocm");
  mock->driver_version = 70'000'000;
  if (dlopen("libamdhip64.so.7", RTLD_LAZY) != nullptr) GTEST_SKIP() << "the loader has a real ROCm 7";
  EXPECT_TRUE(compiles({"add"}, {Kind::kHip}));
}

TEST_F(MockDriver, ACardThatNvrtcDoesNotKnowGetsPtx) {
  mock->capabilities = {75, 86, 90};
  for (const auto& [index, option] : {std::pair{0, "=compute_86 "}, {1, "=compute_90 "}}) {
    EXPECT_TRUE(compiles({"add"}, {Kind::kCuda, index}));
    EXPECT_NE(mock->last_options.find(option), std::string::npos) << mock->last_options;
    EXPECT_EQ(mock->last_code, "PTX of add");
  }
  mock->capabilities = {89};
  EXPECT_TRUE(compiles({"add"}));
  EXPECT_EQ(mock->last_code, "add");
  mock->capabilities = {90};
  expect_error([&] { compiles({"add"}); }, "NVRTC 13.0 no longer compiles for sm_89");
}

TEST_F(MockDriver, RunsWorkInOrderOnTheChosenDevice) {
  for (const Kind kind : {Kind::kCuda, Kind::kHip}) {
    auto device = gpu::open_device({kind, 1});
    const auto other = gpu::open_device({kind, 0});
    const gpu::Module module = device->compile({"add", {}, {"SIZE=4"}});
    EXPECT_NE(mock->last_options.find("=" + device->info().architecture + ' '), std::string::npos);
    EXPECT_TRUE(mock->last_options.ends_with("-DSIZE=4 "));

    const gpu::Buffer values = device->copy_of(std::array{1, 2, 3, 4, 5, 6, 7});
    (void)other->free_memory();
    device->launch(module, "add", {2, 3}, values, 10);
    std::jthread([&] {
      EXPECT_EQ(device->read<int>(values), (std::vector{11, 12, 13, 14, 15, 16, 7}));
    }).join();
    EXPECT_EQ(mock->last_device, 1);

    const gpu::Buffer zeroed = device->copy_of(std::array{9});
    const gpu::Graph graph = device->record([&] {
      device->fill(zeroed, 0);
      for (const int amount : {100, 1000}) device->launch(module, "add", {}, values, amount);
    });
    EXPECT_EQ(device->read<int>(zeroed)[0], 9);
    device->replay(graph);
    EXPECT_EQ(device->time([&] { device->replay(graph); }), 0.5);
    EXPECT_EQ(std::pair(device->read<int>(values)[0], device->read<int>(zeroed)[0]), std::pair(2211, 0));
    device.reset();  // What was made on it is freed afterwards.
  }
}

TEST_F(MockDriver, ReportsFailuresAndGoesOn) {
  for (const Kind kind : {Kind::kCuda, Kind::kHip}) {
    const auto device = gpu::open_device({kind});
    expect_error([&] { (void)device->allocate(5 << 20); }, "5.0 MiB are needed and 3.0 MiB are free");
    expect_error([&] { device->require_memory(uint64_t{1} << 33); }, "8192.0 MiB are needed");
    expect_error([&] { (void)device->compile({"nonsense"}); }, "kernel.cu(1): error: nonsense");

    const gpu::Module module = device->compile({"add"});
    const gpu::Buffer values = device->copy_of(std::array{1});
    const auto add = [&] { device->launch(module, "add", {}, values, 1); };
    expect_error([&] { device->launch(module, "absent", {}); }, "could not find absent");
    expect_error([&] { device->upload(values, std::as_bytes(std::span("ab")), 2); }, "do not fit");
    expect_error([&] { (void)device->record([&] { add(), device->synchronise(); }); }, "while it records");
    mock->failing = "instantiate";
    expect_error([&] { (void)device->record(add); }, "could not record a graph");
    mock->failing = "wait_for_stream";
    expect_error([&] { device->synchronise(); }, "could not finish its work: mock trouble");
    mock->failing.clear();
    add();
    EXPECT_EQ(device->read<int>(values)[0], 2);
  }
}

TEST_F(MockDriver, CompilesAgainOnlyWhenSomethingChanges) {
  EXPECT_TRUE(compiles({"add"}));
  EXPECT_FALSE(compiles({"add"}));
  EXPECT_TRUE(compiles({"add "}));
  EXPECT_TRUE(compiles({"add", {}, {"A"}}));
  EXPECT_TRUE(compiles({"add", {{"a.h", "1"}}}));
  EXPECT_TRUE(compiles({"add", {{"a.h", "2"}}}));
  EXPECT_TRUE(compiles({"add"}, {Kind::kCuda, 1}));
  mock->compiler_minor = 1;
  EXPECT_TRUE(compiles({"add"}));
  fs::copy_file(WEFT_MOCK_VENDOR, folder / "patched.so");  // It gives the first version again.
  use((folder / "patched.so").c_str());
  EXPECT_TRUE(compiles({"add"}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "cache"), {}), 8);
}

TEST_F(MockDriver, WhatWasCompiledAheadIsNotCompiledAgainEvenWithNoCache) {
  setenv("WEFT_KERNEL_CACHE", "", 1);
  {
    const auto device = gpu::open_device({});
    device->compile_ahead({"add"});
    device->compile_ahead({"add"});
    static_cast<void>(device->compile({"add"}));
    EXPECT_EQ(mock->compilations, 1);
    device->compile_ahead({"never asked for"});
  }
  EXPECT_EQ(mock->compilations, 2);
}

TEST_F(MockDriver, ADamagedOrUnwritableCacheIsHarmless) {
  ASSERT_TRUE(compiles({"add"}));
  const fs::path entry = fs::directory_iterator(folder / "cache")->path();
  const std::string good = folder.read(entry);
  for (const std::string& bad :
       {std::string(), good.substr(0, good.size() - 1), "b" + good.substr(1), good + "x"}) {
    folder.write(entry, bad);
    EXPECT_TRUE(compiles({"add"}));
    EXPECT_EQ(folder.read(entry), good);
  }
  fs::remove(entry);
  folder.write(entry / "in the way", "");
  EXPECT_TRUE(compiles({"add"}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "cache"), {}), 1);
  // Permissions would not stop root, but nobody can make a folder inside a file.
  for (const fs::path& place : {folder.write("file", "") / "cache", fs::path()}) {
    setenv("WEFT_KERNEL_CACHE", place.c_str(), 1);
    EXPECT_TRUE(compiles({"add"}) && compiles({"add"}));
  }
}

}  // namespace
}  // namespace weft::test
