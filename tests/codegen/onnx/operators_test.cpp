// ONNX's own tests of its operators, and networks that PyTorch exported, which are kept in the same form.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "codegen/graph/limits.h"
#include "codegen/graph/split/split.h"
#include "codegen/onnx/import.h"
#include "formats/onnx/reader.h"
#include "tests/codegen/graph/run_schedule.h"
#include "tests/codegen/network/runners.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using codegen::Elements;

constexpr const char* kOnnxTests = "/usr/share/libonnx-testdata/data";
constexpr const char* kExports = WEFT_SOURCE_DIR "/tests/fixtures/onnx";

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

onnx::Tensor tensor_in(const fs::path& folder, std::string_view kind, size_t number) {
  const std::string bytes = contents_of(folder / fmt::format("test_data_set_0/{}_{}.pb", kind, number));
  return onnx::read_tensor(std::as_bytes(std::span(bytes)), codegen::kMostWeights);
}

struct OnnxCase {
  std::string name;
  codegen::TensorGraph graph = {};
  std::vector<Elements> inputs = {};
  std::vector<onnx::Tensor> outputs = {};
  int batch = 1;
};

// The tests give shapes, axes and scales as inputs, where an exporter has constants. So those become
// constants.
bool is_parameter(const onnx::Graph& graph, const onnx::Port& input) {
  return input.number != onnx::Number::floating ||
         std::ranges::any_of(graph.nodes, [&](const onnx::Node& node) {
           const bool has_one_operand =
               node.op_type == "Resize" || node.op_type == "Upsample" || node.op_type == "CastLike";
           return node.op_type == "Range" ||
                  (has_one_operand && std::count(node.inputs.begin() + 1, node.inputs.end(), input.name) > 0);
         });
}

OnnxCase load_case(const fs::path& folder, onnx::Model model) {
  OnnxCase loaded{folder.filename().string()};
  if (loaded.name.find("BFLOAT16") != std::string::npos)
    throw std::runtime_error("the test stores its floats as integers");
  const std::vector<onnx::Port> ports = std::exchange(model.graph.inputs, {});
  for (size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].number == onnx::Number::other)
      throw std::runtime_error("an input is not a tensor of numbers");
    const onnx::Tensor tensor = tensor_in(folder, "input", i);
    if (is_parameter(model.graph, ports[i])) {
      model.graph.initialisers[ports[i].name] = tensor;
      continue;
    }
    model.graph.inputs.push_back(ports[i]);
    loaded.inputs.push_back(tensor.values);
    if (!tensor.sizes.empty() && !ports[i].shape->front().size)
      loaded.batch = static_cast<int>(tensor.sizes[0]);
  }
  loaded.graph = codegen::import_model(model);
  for (size_t i = 0; i < model.graph.outputs.size(); ++i)
    loaded.outputs.push_back(tensor_in(folder, "output", i));
  return loaded;
}

struct Suite {
  std::vector<OnnxCase> cases;
  std::map<std::string, std::string> refusals;
};

// The tests that use only supported operators.
Suite load_suite(const fs::path& root) {
  const std::vector<std::string> supported = codegen::supported_operators();
  const auto is_supported = [&](const onnx::Node& node) {
    return std::ranges::binary_search(supported, node.op_type);
  };
  std::vector<fs::path> folders{fs::directory_iterator(root), fs::directory_iterator()};
  std::ranges::sort(folders);
  Suite suite;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) continue;
    try {
      const std::string bytes = contents_of(folder / "model.onnx");
      const onnx::Model model = onnx::read_model(std::as_bytes(std::span(bytes)), codegen::kMostWeights, {});
      if (std::ranges::all_of(model.graph.nodes, is_supported))
        suite.cases.push_back(load_case(folder, model));
    } catch (const std::exception& error) {
      suite.refusals[folder.filename().string()] = error.what();
    }
  }
  return suite;
}

// With ONNX's own tolerance by default.
template <class Values>
void expect_outputs(const OnnxCase& given, const std::vector<Values>& found, double absolute = 1e-7) {
  ASSERT_EQ(found.size(), given.outputs.size()) << given.name;
  for (size_t output = 0; output < found.size(); ++output) {
    const Elements& expected = given.outputs[output].values;
    ASSERT_EQ(found[output].size(), expected.size()) << given.name;
    for (size_t i = 0; i < expected.size(); ++i) {
      const double value = found[output][i];
      ASSERT_TRUE(value == expected[i] ||
                  std::abs(value - expected[i]) <= absolute + 1e-3 * std::abs(expected[i]) ||
                  (std::isnan(value) && std::isnan(expected[i])))
          << given.name << ", element " << i << " of output " << output << ": " << value << " is not "
          << expected[i];
    }
  }
}

void expect_interpreted(const OnnxCase& given, double absolute = 1e-7) {
  size_t output = 0;
  for (const codegen::Node& node : given.graph.nodes) {
    if (node.as<codegen::Output>() == nullptr) continue;
    EXPECT_EQ(sizes_at(node.type.shape, given.batch), given.outputs[output++].sizes) << given.name;
  }
  expect_outputs(given, interpret(given.graph, given.inputs, given.batch), absolute);
}

void expect_compiled(const std::vector<OnnxCase>& cases, double absolute = 1e-7) {
  std::vector<NetworkCase> networks;
  for (const OnnxCase& given : cases) {
    networks.push_back({codegen::split::split_into_kernels(given.graph), {}, given.batch});
    for (const Elements& input : given.inputs)
      networks.back().inputs.emplace_back(input.begin(), input.end());
  }
  const std::vector<Tensors> found = run_networks("cpp", networks);
  for (size_t i = 0; i < cases.size(); ++i) expect_outputs(cases[i], found[i], absolute);
}

class OnnxOperators : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(kOnnxTests)) GTEST_SKIP() << "libonnx-testdata is not installed";
    suite_ = load_suite(fs::path(kOnnxTests) / "node");
  }

  Suite suite_;
};

using SlowOnnxOperators = OnnxOperators;

TEST_F(OnnxOperators, AsManyPassAsTheManualSaysAndTheRestAreRefused) {
  for (const OnnxCase& given : suite_.cases) expect_interpreted(given);
  const std::string claim =
      fmt::format("{} of the {} ", suite_.cases.size(), suite_.cases.size() + suite_.refusals.size());
  std::string refusals;
  for (const auto& [name, reason] : suite_.refusals) refusals += fmt::format("\n{}: {}", name, reason);
  EXPECT_NE(contents_of(WEFT_SOURCE_DIR "/docs/compile.md").find(claim), std::string::npos)
      << claim << refusals;
}

TEST(OnnxManual, ListsEveryOperator) {
  const std::string manual = contents_of(WEFT_SOURCE_DIR "/docs/compile.md");
  for (const std::string& name : codegen::supported_operators())
    EXPECT_NE(manual.find('`' + name + '`'), std::string::npos) << name;
}

TEST_F(SlowOnnxOperators, TheyPassAsGeneratedCode) { expect_compiled(suite_.cases); }

// Unlike most of the others, these have constant weights.
TEST_F(SlowOnnxOperators, ThoseConvertedFromPyTorchPassUnlessTheyConvolveVolumes) {
  const Suite converted = load_suite(fs::path(kOnnxTests) / "pytorch-converted");
  for (const auto& [name, reason] : converted.refusals)
    EXPECT_TRUE(name.starts_with("test_Conv3d")) << name << reason;
  for (const OnnxCase& given : converted.cases) {
    if (given.inputs.empty() || given.inputs[0].size() < 100000) expect_interpreted(given, 1e-6);
  }
}

TEST(PyTorchExports, GiveWhatPyTorchDidInTheFewestKernels) {
  // 0 stands for a function.
  const std::map<std::string, size_t> kernels{
      {"attention", 0}, {"batch_statistics", 4}, {"denoiser", 3}, {"multihead", 0}, {"nerf", 0}, {"siren", 0},
      {"unet", 5},      {"upscaler", 2},         {"volume", 0}};
  const Suite exports = load_suite(kExports);
  for (const auto& [name, reason] : exports.refusals) ADD_FAILURE() << name << ": " << reason;
  std::map<std::string, size_t> found;
  for (const OnnxCase& given : exports.cases) {
    const codegen::split::Schedule schedule = codegen::split::split_into_kernels(given.graph);
    found[given.name] = schedule.is_function ? 0 : schedule.kernels.size();
    expect_interpreted(given, 1e-5);
    expect_outputs(given, run_schedule(schedule, given.inputs, given.batch), 1e-5);
  }
  EXPECT_EQ(found, kernels);
}

TEST(SlowPyTorchExports, GiveWhatPyTorchDidAsGeneratedCode) {
  expect_compiled(load_suite(kExports).cases, 1e-5);
}

}  // namespace
}  // namespace weft::test
