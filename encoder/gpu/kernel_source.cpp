#include "encoder/gpu/kernel_source.h"

#include <embedded/kTrainArguments.h>
#include <embedded/kTrainBackward.h>
#include <embedded/kTrainBases.h>
#include <embedded/kTrainBatch.h>
#include <embedded/kTrainForward.h>
#include <embedded/kTrainFragments.h>
#include <embedded/kTrainKernels.h>
#include <embedded/kTrainLatents.h>
#include <embedded/kTrainLoss.h>
#include <embedded/kTrainNetwork.h>
#include <embedded/kTrainWeights.h>
#include <fmt/core.h>

#include "encoder/cpu/pass_kernels.h"
#include "encoder/math/random.h"
#include "encoder/train/perception.h"
#include "encoder/train/schedule.h"
#include "encoder/train/weight_optimiser.h"

namespace weft::encoder {
namespace {

std::string constant(const char* name, int value) {
  return fmt::format("constexpr int {} = {};\n", name, value);
}

std::string constant(const char* name, uint32_t value) {
  return fmt::format("constexpr unsigned {} = {}U;\n", name, value);
}

std::string constant(const char* name, float value) {
  return fmt::format("constexpr float {} = {:.8e}F;\n", name, value);
}

std::string sizes(const NetworkLayout& layout) {
  std::string text = "#define WEFT_LAYERS ";
  for (const weft_train::Layer& l : layout.layers) {
    text += fmt::format("{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}}}, ", l.rows, l.columns, l.matrices,
                        l.bias_sets, l.first_input, l.first_unit, l.weights, l.biases, l.input_basis,
                        l.output_basis);
  }
  text += "\n";
  text += constant("kSynthesis", layout.shape.synthesis);
  text += constant("kTiled", layout.shape.tiled ? 1 : 0);
  text += constant("kFineFields", layout.shape.fine.fields());
  text += constant("kCoarseFields", layout.shape.coarse.fields());
  text += constant("kOutputs", layout.outputs);
  text += constant("kSharedWeights", layout.shared_weights);
  text += constant("kSharedParameters", layout.shared_parameters);
  text += constant("kOwnWeights", layout.own_weights);
  text += constant("kOwnParameters", layout.own_parameters);
  text += constant("kWidestBasis", layout.widest_basis);
  text += constant("kBatchTiles", layout.batch_tiles);
  text += constant("kPassWaves", layout.pass_waves);
  return text;
}

// The CPU's own, so that a change to its recipe reaches the kernels.
std::string recipe() {
  std::string text = constant("kMixFirst", kMixFirst);
  text += constant("kMixSecond", kMixSecond);
  text += constant("kFullImportance", kFullImportance);
  text += constant("kOnPlateau", kOnPlateau);
  text += constant("kPlateauOvershoot", kPlateauOvershoot);
  text += constant("kShortestSquaredAxis", kShortestSquaredAxis);
  text += constant("kTinyVariance", kTinyVariance);
  text += constant("kTopAtFullRate", kTopAtFullRate);
  text += constant("kEigenShift", kEigenShift);
  text += constant("kSmallestTrace", kSmallestTrace);
  text += constant("kScatterDecay", kScatterDecay);
  text += constant("kUnitCeiling", kUnitCeiling);
  text += constant("kSaturated", kSaturated);
  text += constant("kLargestWeight", kLargestWeight);
  return text;
}

}  // namespace

gpu::Source kernel_source(const NetworkLayout& layout) {
  const auto header = [](const char* stem, std::string_view text) {
    return gpu::Header{fmt::format("encoder/gpu/kernels/{}.h", stem), std::string(text)};
  };
  return {std::string(embedded::kTrainKernels),
          {header("arguments", embedded::kTrainArguments),
           header("backward", embedded::kTrainBackward),
           header("bases", embedded::kTrainBases),
           header("batch", embedded::kTrainBatch),
           header("forward", embedded::kTrainForward),
           header("fragments", embedded::kTrainFragments),
           header("latents", embedded::kTrainLatents),
           header("loss", embedded::kTrainLoss),
           header("network", embedded::kTrainNetwork),
           header("weights", embedded::kTrainWeights),
           {"training_constants.h", "namespace weft_train {\n" + sizes(layout) + recipe() + "}\n"}}};
}

}  // namespace weft::encoder
