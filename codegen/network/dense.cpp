#include "codegen/network/dense.h"

#include <algorithm>

#include "codegen/network/weight_orders.h"

namespace weft::codegen::network {
namespace {

// nvcc takes many seconds over more weights than this as literals.
constexpr size_t kMostLiteralsOnCard = 4096;
constexpr int kTermsInLine = 4;

// Fewer inputs are usually coordinates, which halves would spoil, and they would leave a tile nearly empty.
constexpr int kFewestRoundedInputs = 5;

// One vector of a layer's input and output. Each offset is empty, or ends in a plus.
struct VectorProduct {
  const split::Dense& layer;
  Lanes input;
  std::string sums;
  std::string input_offset = {};
  std::string sum_offset = {};

  [[nodiscard]] std::string matrix_offset(int size) const {
    return layer.matrices > 1 ? fmt::format("{} * turn + ", size) : "";
  }
};

bool suits_literals(const Body& body, const split::Dense& layer, int input_width) {
  if (!body.is_baked() || body.options.target == Target::cpp) return false;
  // A shader's compiler may copy a table that is indexed at run time into every thread.
  if (!language(body.options.target).host) return true;
  // Code for matrix units has the table anyway.
  return !suits_matrix_unit(layer, input_width, body.options) &&
         weight_count(body.schedule) <= kMostLiteralsOnCard;
}

// The weights are operands of their instructions, and cost no load.
void product_of_literals(Body& body, const VectorProduct& product) {
  const split::Dense& layer = product.layer;
  const bool halves = body.options.precision == Precision::f16;
  const float* weight = layer.weights.data();
  for (int matrix = 0; matrix < layer.matrices; ++matrix) {
    if (layer.matrices > 1) body.code.open("if (turn == {})", matrix);
    for (int n = 0; n < layer.outputs; ++n) {
      const std::string sum = fmt::format("{}[{}{}]", product.sums, product.sum_offset, n);
      std::string terms = layer.biases.empty() ? "0.0f" : float_text(layer.biases[n]);
      for (int k = 0; k < layer.inputs; ++k, ++weight) {
        terms += fmt::format(" + {} * {}", float_text(halves ? rounded_to_half(layer, *weight) : *weight),
                             body.element(product.input, product.input_offset + std::to_string(k)));
        if ((k + 1) % kTermsInLine != 0 && k + 1 < layer.inputs) continue;
        body.code.line("{} = {};", sum, terms);
        terms = sum;
      }
    }
    if (layer.matrices > 1) body.code.close();
  }
}

// Ends the loop over panels. `sums` has an expression for each output of a panel.
void close_panel(Body& body, const VectorProduct& product, const std::vector<std::string>& sums) {
  const int outputs = product.layer.outputs, width = static_cast<int>(sums.size());
  const auto keep = [&](int first, int end) {
    for (int i = first; i < end; ++i)
      body.code.line("{}[{}{} * panel + {}] = {};", product.sums, product.sum_offset, width, i, sums[i]);
  };
  const int in_last = (outputs - 1) % width + 1;
  keep(0, in_last);
  if (in_last < std::min(width, outputs)) {
    body.code.open("if (panel < {})", outputs / width);
    keep(in_last, width);
    body.code.close();
  }
  body.code.close();
}

void product_of_floats(Body& body, const VectorProduct& product) {
  const split::Dense& layer = product.layer;
  const StoredWords& weights = body.stored(&layer.weights, Unit::quad, [&] { return in_panels(layer); });
  const int width = panel_width(layer.outputs), quads = width / 4, panels = groups_of(layer.outputs, width);
  Code& code = body.code;
  body.open_loop("panel", panels);
  for (int i = 0; i < quads; ++i) code.line("float4 s{} = float4(0.0f);", i);
  body.open_loop("k", layer.inputs);
  code.line("float x = {};", body.element(product.input, product.input_offset + "k"));
  code.line("int at = {}{} * ({} * panel + k);", product.matrix_offset(panels * layer.inputs * quads), quads,
            layer.inputs);
  for (int i = 0; i < quads; ++i)
    code.line("s{0} = s{0} + x * as_float({1});", i, weights.quad(fmt::format("at + {}", i)));
  code.close();
  std::vector<std::string> sums(width);
  for (int i = 0; i < width; ++i) sums[i] = fmt::format("s{}.{}", i / 4, "xyzw"[i % 4]);
  close_panel(body, product, sums);
}

// A quad of a tile has four inputs' weights for each of two outputs.
void product_of_halves(Body& body, const VectorProduct& product) {
  const split::Dense& layer = product.layer;
  const StoredWords& weights = body.stored(&layer.weights, Unit::quad, [&] { return in_tiles(layer); });
  std::vector<std::string> sums(std::min(layer.outputs, kTileSide));
  const int panels = groups_of(layer.outputs, kTileSide),
            panel_quads = 32 * groups_of(layer.inputs, kTileSide);
  Code& code = body.code;
  body.open_loop("panel", panels);
  for (size_t n = 0; n < sums.size(); ++n) {
    sums[n] = fmt::format("s{}", n);
    code.line("float {} = 0.0f;", sums[n]);
  }
  body.open_loop("k", groups_of(layer.inputs, 4));
  for (int i = 0; i < 4; ++i) {
    const auto input = [&](const std::string& k) {
      return body.element(product.input, product.input_offset + k);
    };
    const std::string k = fmt::format("4 * k + {}", i);
    if (layer.inputs % 4 == 0 || i < layer.inputs % 4) {
      code.line("float x{} = {};", i, input(k));
    } else {
      code.line("float x{} = k < {} ? {} : 0.0f;", i, layer.inputs / 4,
                input(fmt::format("min({}, {})", k, layer.inputs - 1)));
    }
  }
  code.line("int at = {}{} * panel + k / 4 * 32 + k % 4;", product.matrix_offset(panels * panel_quads),
            panel_quads);
  code.line("float2 low = float2(x0, x1);");
  code.line("float2 high = float2(x2, x3);");
  for (size_t n = 0; n < sums.size(); ++n) {
    if (n % 2 == 0) code.line("uint4 w{} = {};", n / 2, weights.quad(fmt::format("at + {}", 2 * n)));
    code.line("{0} += dot(low, unpack_halves(w{1}.{2})) + dot(high, unpack_halves(w{1}.{3}));", sums[n],
              n / 2, "xz"[n % 2], "yw"[n % 2]);
  }
  code.close();
  close_panel(body, product, sums);
}

void product_of_cooperative_vectors(Body& body, const VectorProduct& product) {
  const split::Dense& layer = product.layer;
  const StoredWords& weights = body.stored(&layer.weights, Unit::word, [&] { return in_rows(layer); });
  const auto vector_type = [&](int size) {
    return body.external_type(fmt::format("$Halves{}", size), fmt::format("coopvecNV<float16_t, {}>", size));
  };
  const std::string operands = vector_type(layer.inputs), results = vector_type(layer.outputs);
  const std::string set =
      body.external("void", fmt::format("$set_half{}", layer.inputs),
                    "inout " + operands + " v, int i, float x", "{0}[{1}] = float16_t({2})");
  const std::string get = body.external("float", fmt::format("$get_half{}", layer.outputs),
                                        results + " v, int i", "float({0}[{1}])");
  const std::string multiply = body.external(
      "void", fmt::format("{}_times_{}_to_{}", weights.memory, layer.inputs, layer.outputs),
      fmt::format("out {} y, {} x, uint offset", results, operands),
      fmt::format(
          "coopVecMatMulNV({{0}}, {{1}}, gl_ComponentTypeFloat16NV, {}, {{2}}, gl_ComponentTypeFloat16NV, "
          "{}, {}, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, {})",
          weights.memory, layer.outputs, layer.inputs, 2 * row_halves(layer)));
  const std::string x = body.new_name("operands"), y = body.new_name("results");
  Code& code = body.code;
  code.line("{} {};", operands, x);
  code.line("{} {};", results, y);
  body.open_lanes("i", layer.inputs);
  code.line("{}({}, i, {});", set, x, body.element(product.input, product.input_offset + "i"));
  code.close();
  code.line("{}({}, {}, uint({}{}));", multiply, y, x, product.matrix_offset(2 * matrix_halves(layer)),
            4 * weights.first);
  body.open_lanes("i", layer.outputs);
  code.line("{}[{}i] = {}({}, i);", product.sums, product.sum_offset, get, y);
  code.close();
}

Lanes product_by_thread(Body& body, const split::Dense& layer, const Lanes& input) {
  const int vectors = input.width / layer.inputs;
  Lanes sums = body.new_array(vectors * layer.outputs);
  VectorProduct product{layer, input, sums.name};
  if (vectors > 1) {
    body.open_loop("which", vectors);
    product.input_offset = fmt::format("{} * which + ", layer.inputs);
    product.sum_offset = fmt::format("{} * which + ", layer.outputs);
  }
  const bool literals = suits_literals(body, layer, input.width);
  if (literals) {
    product_of_literals(body, product);
  } else if (body.options.precision == Precision::f32) {
    product_of_floats(body, product);
  } else if (body.options.cooperative_vectors && layer.inputs >= kFewestRoundedInputs) {
    product_of_cooperative_vectors(body, product);
  } else {
    product_of_halves(body, product);
  }
  if (!literals && !layer.biases.empty()) {
    body.open_lanes("i", layer.outputs);
    body.code.line("{}[{}i] += {};", sums.name, product.sum_offset,
                   body.element(constant_lanes(layer.biases), "i"));
    body.code.close();
  }
  if (vectors > 1) body.code.close();
  return sums;
}

Lanes product_by_wave(Body& body, const split::Dense& layer, const Lanes& input) {
  const Lanes operands = body.as_array(input, true);
  Lanes sums = body.new_array(layer.outputs, true);
  const int n = body.array_length(layer.outputs), k = body.array_length(layer.inputs);
  body.open_lanes("i", n);
  body.code.line("{}[i] = {};", sums.name,
                 layer.biases.empty() ? "0.0f" : body.element(constant_lanes(layer.biases), "i", true));
  body.code.close();
  const StoredWords& weights = body.stored(&layer.weights, Unit::quad, [&] { return in_tiles(layer); });
  const std::string multiply =
      body.external("void", fmt::format("$add_product_{}_to_{}", k, n),
                    fmt::format("inout float sums[{}], float values[{}], int width, const uint* tiles", n, k),
                    "weft_gpu::add_spread_product({0}, {1}, {2}, {3})");
  body.code.line("{}({}, {}, {}, {});", multiply, sums.name, operands.name, layer.inputs,
                 weights.pointer(layer.matrices > 1 ? fmt::format("{} * turn", n * k / 2) : "0"));
  return sums;
}

}  // namespace

bool suits_matrix_unit(const split::Dense& layer, int input_width, const NetworkOptions& options) {
  return options.precision == Precision::f16 && language(options.target).waves &&
         input_width == layer.inputs && layer.inputs >= kFewestRoundedInputs;
}

Lanes write_dense(Body& body, const split::Dense& layer, const Lanes& input) {
  if (body.by_waves && suits_matrix_unit(layer, input.width, body.options))
    return product_by_wave(body, layer, input);
  return product_by_thread(body, layer, body.in_form(input, false));
}

}  // namespace weft::codegen::network
