// The shading languages, by following NAME.json.
#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "tests/codegen/metal_library.h"
#include "tests/codegen/network/runners.h"
#include "tests/codegen/webgpu_compute.h"
#include "tests/emulator/emulated_device.h"

namespace weft::test {
namespace {

using Json = nlohmann::json;

struct Dispatch {
  std::string text;
  std::string entry;
  uint32_t group_size = 0;
  std::array<uint32_t, 3> groups{};
  std::vector<uint32_t> bindings;
};

struct DispatchJob {
  Bindings memory;
  std::vector<Dispatch> dispatches;
  std::vector<uint32_t> outputs;  // Their bindings.
};

uint32_t value_at(const Json& polynomial, uint32_t batch) {
  uint32_t value = 0;
  for (size_t i = polynomial.size(); i-- > 0;) value = value * batch + polynomial[i].get<uint32_t>();
  return value;
}

// lavapipe has no cooperative vectors, so a loop that follows their specification stands in.
std::string with_plain_vectors(std::string text) {
  constexpr std::string_view kExtension = "#extension GL_NV_cooperative_vector : require";
  if (const size_t at = text.find(kExtension); at != std::string::npos) {
    text.replace(at, kExtension.size(), R"(
#define coopVecMatMulNV(y, x, x_type, words, offset, matrix_type, rows, columns, order, transpose, stride) \
  for (int r = 0; r < rows; ++r) { \
    y[r] = (offset) % 64 != 0 || stride % 16 != 0 ? 1e6 : 0; \
    for (int c = 0; c < columns; ++c) y[r] += unpackHalf2x16(words[(offset + r * stride) / 4 + c / 2])[c % 2] * x[c]; \
  })");
    constexpr std::string_view kType = "coopvecNV<float16_t, ", kCast = "float16_t(";
    for (size_t type = 0; (type = text.find(kType)) != std::string::npos;) {
      text[text.find('>', type)] = ']';
      text.replace(type, kType.size(), "float[");
    }
    for (size_t cast = 0; (cast = text.find(kCast)) != std::string::npos;)
      text.replace(cast, kCast.size(), "(");
  }
  return text;
}

DispatchJob job_of(const GeneratedCase& one) {
  const Json list = Json::parse(one.file(one.name + ".json"));
  const uint32_t batch = one.given.count();
  DispatchJob job;
  auto input = one.given.inputs.begin();
  for (const Json& buffer : list.at("buffers")) {
    const std::string role = buffer.at("role");
    // These bytes are not a number, so a read of what nothing wrote shows.
    Blob bytes(value_at(buffer.at("bytes"), batch), 0xFF);
    if (role == "batch") std::memcpy(bytes.data(), &batch, sizeof(batch));
    if (role == "input") std::memcpy(bytes.data(), input++->data(), bytes.size());
    if (role == "weights") std::memcpy(bytes.data(), one.file(buffer.at("file")).data(), bytes.size());
    if (role == "output") job.outputs.push_back(buffer.at("binding"));
    (role == "batch" ? job.memory.uniforms : job.memory.storage)[buffer.at("binding")] = std::move(bytes);
  }
  for (const Json& dispatch : list.at("dispatches")) {
    const uint32_t size = dispatch.at("group_size"), most = list.at("most_groups_across");
    const uint32_t groups = (value_at(dispatch.at("threads"), batch) + size - 1) / size;
    job.dispatches.push_back({one.file(dispatch.at("file")),
                              dispatch.at("entry"),
                              size,
                              {std::min(groups, most), (groups + most - 1) / most, 1},
                              dispatch.at("bindings")});
  }
  return job;
}

// The host's compiler ignores a kernel's attributes, so its arguments must come in the order of its
// parameters.
void run_as_metal(const Dispatch& dispatch, Bindings& memory) {
  const size_t start = dispatch.text.find("kernel void " + dispatch.entry + "(");
  const std::string signature = dispatch.text.substr(start, dispatch.text.find('{', start) - start);
  std::string arguments;
  constexpr std::string_view kAttribute = "[[buffer(";
  std::vector<void*> buffers;
  for (size_t at = 0; (at = signature.find(kAttribute, at + 1)) != std::string::npos;) {
    const uint32_t binding = std::stoi(signature.substr(at + kAttribute.size()));
    const bool uniform = memory.uniforms.contains(binding);
    arguments += fmt::format("{}Any{{buffers[{}]}}, ", uniform ? "*(uint*)" : "", buffers.size());
    buffers.push_back((uniform ? memory.uniforms : memory.storage).at(binding).data());
  }
  const std::string caller = fmt::format(R"(
struct Any {{ void* p; template <class T> operator T*() const {{ return (T*)p; }} }};
WEFT_KERNEL(64) run(void** buffers) {{ {}({}{{unsigned(weft_gpu::block_index() * 64 + weft_gpu::thread_index()), 0u}}); }}
)",
                                         dispatch.entry, arguments);
  const auto host = emulator::make_device("gfx1030", {.optimisation = 0});
  host->launch(host->compile({dispatch.text + kAfterMetal + caller, {{"metal_stdlib", kMetalLibrary}}}),
               "run", {static_cast<int>(dispatch.groups[0]), static_cast<int>(dispatch.group_size)},
               buffers.data());
}

// Only the bindings that the list names are there.
void run_dispatch(const Dispatch& dispatch, Bindings& memory, codegen::Target target) {
  Bindings named;
  for (const uint32_t binding : dispatch.bindings) {
    named.storage.insert(memory.storage.extract(binding));
    named.uniforms.insert(memory.uniforms.extract(binding));
  }
  if (target == codegen::Target::metal) {
    run_as_metal(dispatch, named);
  } else if (target == codegen::Target::wgsl) {
    WebGpuShader(dispatch.text, dispatch.entry).run(named, dispatch.groups);
  } else {
    ComputeShader({with_plain_vectors(dispatch.text), target == codegen::Target::hlsl, dispatch.entry})
        .run(named, dispatch.groups);
  }
  memory.storage.merge(named.storage);
  memory.uniforms.merge(named.uniforms);
}

}  // namespace

Tensors run_dispatches(const GeneratedCase& one, codegen::Target target) {
  DispatchJob job = job_of(one);
  for (const Dispatch& dispatch : job.dispatches) run_dispatch(dispatch, job.memory, target);
  Tensors outputs;
  for (const uint32_t binding : job.outputs) {
    const Blob& bytes = job.memory.storage[binding];
    std::memcpy(outputs.emplace_back(bytes.size() / 4).data(), bytes.data(), bytes.size());
  }
  return outputs;
}

}  // namespace weft::test
