// Small programs, printed in every language and run, against what C++ makes of the same arithmetic.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "codegen/ir/parse.h"
#include "tests/codegen/metal_library.h"
#include "tests/codegen/runner.h"
#include "tests/codegen/webgpu_compute.h"
#include "tests/emulator/emulated_device.h"

namespace weft::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr const char* kProgramBindings = R"(
[[binding(0)]] const buffer uint $inputs;
[[binding(1)]] buffer uint $results;
[[binding(2)]] uniform uint $count;
)";

class SlowPrinted : public testing::TestWithParam<std::string> {
 protected:
  // `source` has a kernel `$run` for groups of 64, which uses all of kProgramBindings. There is a thread for
  // each input.
  static Words run(const std::string& source, const Words& inputs, size_t results_for_each) {
    const codegen::Target target = target_named(GetParam());
    codegen::ir::Module module;
    add_elementary_functions(module);
    parse(module, kProgramBindings + source);
    const std::string text = print(module, target, "p", "").stand_alone.text;
    const auto count = static_cast<uint32_t>(inputs.size());
    const uint32_t groups = (count + 63) / 64;
    Words results(count * results_for_each, 0xA5A5A5A5);
    if (language(target).pointers) return run_on_host(target, text, inputs, results, groups);
    Bindings bindings{
        {{0, blob_of(inputs)}, {1, blob_of(results)}}, {{2, blob_of(Words{count, 0, 0, 0})}}, {}};
    if (target == codegen::Target::wgsl) {
      WebGpuShader(text, "p_run").run(bindings, {groups, 1, 1});
    } else {
      const bool hlsl = target == codegen::Target::hlsl;
      ComputeShader({text, hlsl, hlsl ? "p_run" : "main"}).run(bindings, {groups, 1, 1});
    }
    std::memcpy(results.data(), bindings.storage[1].data(), 4 * results.size());
    return results;
  }

 private:
  static Words run_on_host(codegen::Target target, std::string text, const Words& inputs,
                           const Words& results, uint32_t groups) {
    const bool wrapped = !language(target).waves;
    if (wrapped) {
      text += fmt::format(
          "{}WEFT_KERNEL(64) run(const unsigned* in, unsigned* out, unsigned count) {{"
          "const unsigned i = weft_gpu::block_index() * 64 + weft_gpu::thread_index(); {} }}",
          kAfterMetal,
          target == codegen::Target::metal ? "p_run(in, out, count, {i, 0});"
                                           : "if (i == 0) p_run(in, out, count, weft_gpu::block_count());");
    }
    const std::unique_ptr<gpu::Device> device = emulator::make_device("sm_80", {.optimisation = 0});
    const gpu::Buffer out = device->copy_of(results);
    device->launch(device->compile({text, {{"metal_stdlib", kMetalLibrary}}}), wrapped ? "run" : "p_run",
                   {static_cast<int>(groups), 64}, device->copy_of(inputs), out,
                   static_cast<uint32_t>(inputs.size()));
    return device->read<uint32_t>(out);
  }
};

// Its names are ones that some language reserves, or that the prefix would make.
constexpr const char* kEveryConstruct = R"(
const int $SIDE = 3;
const float $SCALES[3] = {0.5f, -2.0f, 1e-3f};
const uint2 $PAIRS[2] = {uint2(1u, 0xf0000000u), uint2(7u)};
struct $Inner { int of; float2 filter; };
struct $Outer { $Inner inner; uint grid[2][$SIDE]; };

void $swap(inout int target, inout int self) {
  int p_swap = target;
  target = self;
  self = p_swap;
}

void $fill(uint in, out uint out[$SIDE]) {
  [[unroll]] for (int i = 0; i < $SIDE; i++) {
    in = in * 3u + 1u;
    out[i] = in;
  }
}

uint $total(uint sample[$SIDE]) { return sample[0] ^ sample[1] + sample[2]; }
int $choose(const bool& a, bool b) { return (a ? 1 : 0) + (b ? 2 : 0); }
void $put(uint id, uint slot, uint word) { $results[16u * id + slot] = word; }

[[kernel(64)]] void $run() {
  uint id = global_id(0);
  if (id >= $count) return;
  uint x = $inputs[id];
  int a = int(x) >> 20, b = -2147483648;
  $swap(a, b);
  $put(id, 0u, uint(b - (7 - -b) * -3) + uint(a));
  $Outer outer;
  $fill(x, outer.grid[1]);
  $put(id, 1u, $total(outer.grid[1]));
  outer.inner = $Inner(b, float2(float(x & 255u)));
  outer.inner.filter *= float2(2.0f, $SCALES[x % 2u]);
  $put(id, 2u, as_uint(dot(max(1.0f - outer.inner.filter, -300.0f), float2(1.0f, 4.0f))));
  uint thread = 0u;
  [[loop]] for (uint bit = 0u; bit < 32u; ++bit) {
    if ((x >> bit & 1u) == 0u) continue;
    if (thread > 100u) break;
    else thread += bit;
  }
  thread <<= 2;
  $put(id, 3u, thread | count_bits(x) << 16);
  $put(id, 4u, uint(dot4(x, ~x << 3, b)));
  $put(id, 5u, pack_bytes(b, -b, b / 16, 5));
  $put(id, 6u, uint($choose(b < 0, 9u > (x & 15u)) + clamp(abs(b), 100, 900) * 4));
  float2 halves = unpack_halves(pack_halves(float(b) / 8.0f, -0.375f));
  $put(id, 7u, as_uint(round(halves.x) + ceil(halves.x) * 0.25f + fma(floor(halves.y), 1024.0f, halves.y)));
  uint4 four = load4($inputs, 16u * (id / 4u));
  store4($results, 64u * id + 32u, (four >> 4 ^ 1u) + uint4(int4(-1)));
  store2($results, 64u * id + 48u, $PAIRS[x & 1u] | load2($inputs, 8u * (id / 2u)));
  uint list[2] = {x, load1($inputs, 0u)};
  store1($results, 64u * id + 56u, list[1u - (x & 1u)]);
  $results[16u * id + 15u] -= min(x, 5u);
}
)";

Words expected_of_every_construct(const Words& inputs, size_t id) {
  const uint32_t x = inputs[id];
  const int b = static_cast<int32_t>(x) >> 20;
  const uint32_t first = x * 3 + 1;
  const uint32_t second = first * 3 + 1;
  const auto low = static_cast<float>(x & 255);
  uint32_t places = 0;
  int products = b;
  for (int bit = 0; bit < 32; ++bit) {
    if ((x >> bit & 1) != 0 && places <= 100) places += bit;
    if (bit % 8 == 0) products += static_cast<int8_t>(x >> bit) * static_cast<int8_t>(~x << 3 >> bit);
  }
  const auto byte = [](int value) { return static_cast<uint32_t>(std::clamp(value, -128, 127)) & 255; };
  const float eighths = static_cast<float>(b) / 8;
  Words words{
      static_cast<uint32_t>(b + (7 + b) * 3) + 0x80000000,
      first ^ (second + second * 3 + 1),
      std::bit_cast<uint32_t>(std::max(1 - 2 * low, -300.0F) + 4 * (1 - low * (x % 2 == 0 ? 0.5F : -2))),
      places << 2 | static_cast<uint32_t>(std::popcount(x)) << 16,
      static_cast<uint32_t>(products),
      byte(b) | byte(-b) << 8 | byte(b / 16) << 16 | 5U << 24,
      static_cast<uint32_t>((b < 0 ? 1 : 0) + ((x & 15) < 9 ? 2 : 0) + 4 * std::clamp(std::abs(b), 100, 900)),
      std::bit_cast<uint32_t>(std::nearbyint(eighths) + std::ceil(eighths) / 4 - 1024.375F)};
  for (size_t i = 0; i < 4; ++i) words.push_back((inputs[id / 4 * 4 + i] >> 4 ^ 1) - 1);
  words.push_back((x % 2 == 0 ? 1 : 7) | inputs[id / 2 * 2]);
  words.push_back((x % 2 == 0 ? 0xf0000000 : 7) | inputs[id / 2 * 2 + 1]);
  words.push_back(x % 2 == 0 ? inputs[0] : x);
  words.push_back(0xA5A5A5A5 - std::min(x, 5U));
  return words;
}

TEST_P(SlowPrinted, EveryConstructMeansWhatItDoesInC) {
  Words inputs{3, 0x80000000, 0xffffffff, 0x01400000};
  while (inputs.size() < 100) inputs.push_back(inputs.back() * 1664525 + 1013904223);
  const Words results = run(kEveryConstruct, inputs, 16);
  for (size_t id = 0; id < inputs.size(); ++id)
    ASSERT_EQ(Words(&results[16 * id], &results[16 * id] + 16), expected_of_every_construct(inputs, id))
        << "thread " << id;
}

TEST_P(SlowPrinted, ElementaryFunctionsAreNearTheLibrarys) {
  using Exact = double (*)(double);
  const std::vector<std::pair<const char*, Exact>> functions{
      {"$exp(x)", std::exp},
      {"$expm1(x)", std::expm1},
      {"$log(x)", std::log},
      {"$log1p(x)", std::log1p},
      {"$sin(x)", std::sin},
      {"$cos(x)", std::cos},
      {"$tan(x)", std::tan},
      {"$asin(x)", std::asin},
      {"$acos(x)", std::acos},
      {"$atan(x)", std::atan},
      {"$sinh(x)", std::sinh},
      {"$cosh(x)", std::cosh},
      {"$tanh(x)", std::tanh},
      {"$asinh(x)", std::asinh},
      {"$acosh(x)", std::acosh},
      {"$atanh(x)", std::atanh},
      {"$erf(x)", std::erf},
      {"$sigmoid(x)", [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"$pow(x, 3.0f)", [](double x) { return x * x * x; }},
      {"$pow(x, -0.5f)", [](double x) { return std::pow(x, -0.5); }}};
  std::string source =
      "[[kernel(64)]] void $run() { uint i = global_id(0); if (i >= $count) return; float x = "
      "as_float($inputs[i]);";
  for (size_t f = 0; f < functions.size(); ++f)
    source +=
        fmt::format("$results[{}u * i + {}u] = as_uint({});\n", functions.size(), f, functions[f].first);
  Words inputs{0, std::bit_cast<uint32_t>(1.0F), std::bit_cast<uint32_t>(-1.0F)};
  for (float size = 1e-6F; size<1e4F; size *= size> 0.1F && size < 4 ? 1.03F : 1.4F)
    inputs.insert(inputs.end(), {std::bit_cast<uint32_t>(size), std::bit_cast<uint32_t>(-size)});
  const Words results = run(source + '}', inputs, functions.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const auto x = std::bit_cast<float>(inputs[i / functions.size()]);
    const auto& [call, exact] = functions[i % functions.size()];
    const auto got = std::bit_cast<float>(results[i]);
    const double wanted = exact(x);
    if (std::isnan(wanted) || std::abs(wanted) > 3.5e38) {
      EXPECT_TRUE(std::isnan(wanted) ? std::isnan(got) : got == std::copysign(INFINITY, wanted))
          << call << " at " << x << " is " << got;
    } else {
      EXPECT_NEAR(got, wanted, 2e-5 * std::abs(wanted) + 1e-37) << call << " at " << x;
    }
  }
}

using SlowPrintedGroups = SlowPrinted;

TEST_P(SlowPrintedGroups, ShareMemoryAcrossABarrier) {
  Words inputs(128);
  for (uint32_t i = 0; i < inputs.size(); ++i) inputs[i] = i * i;
  const Words results = run(R"(
    shared uint $seen[64];
    uint $opposite(uint index) { return $seen[63u - index]; }
    [[kernel(64)]] void $run() {
      $seen[local_index()] = $inputs[global_id(0)];
      barrier();
      $results[64u * group_id(0) + local_index()] = $opposite(local_index()) + $count;
    })",
                            inputs, 1);
  for (size_t i = 0; i < inputs.size(); ++i) ASSERT_EQ(results[i], inputs[i ^ 63] + 128) << i;
}

// The software drivers of the other languages lack halves, or are not asked for them.
using SlowPrintedHalves = SlowPrinted;

TEST_P(SlowPrintedHalves, RoundToEvenAndOverflow) {
  const std::vector<std::pair<float, float>> cases{{1 + 0x1p-11F, 1},      {1 + 0x3p-11F, 1 + 0x1p-9F},
                                                   {-0x5p-25F, -0x1p-23F}, {65519, 65504},
                                                   {65520, INFINITY},      {1e-9F, 0}};
  Words inputs;
  for (const auto& [given, rounded] : cases) inputs.push_back(std::bit_cast<uint32_t>(given));
  const Words results = run(R"(
    [[kernel(64)]] void $run() {
      if (global_id(0) >= $count) return;
      half2 both = half2(float2(as_float($inputs[global_id(0)])));
      $results[global_id(0)] = as_uint(float(max(both.x, both.y)));
    })",
                            inputs, 1);
  for (size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(std::bit_cast<float>(results[i]), cases[i].second) << cases[i].first;
}

std::string language_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

INSTANTIATE_TEST_SUITE_P(Slow, SlowPrinted, testing::Values("cuda", "glsl", "hlsl", "metal", "wgsl", "cpp"),
                         language_name);
INSTANTIATE_TEST_SUITE_P(Slow, SlowPrintedGroups, testing::Values("hip", "glsl", "hlsl", "wgsl"),
                         language_name);
INSTANTIATE_TEST_SUITE_P(Slow, SlowPrintedHalves, testing::Values("cuda", "metal", "cpp"), language_name);

}  // namespace
}  // namespace weft::test
