// Products, reductions and normalisations.
#include <algorithm>
#include <cmath>

#include "codegen/graph/limits.h"
#include "codegen/onnx/call.h"

namespace weft::codegen {
namespace {

Tensor scaled(Tensor x, double factor) { return factor == 1 ? x : x * factor; }

Tensor gemm(Call& c) {
  require(c[0].rank() == 2 && c[1].rank() == 2, "it needs two matrices");
  const auto operand = [&](size_t input, const std::string& flag) {
    return c.flag(flag) ? transpose(c[input], {1, 0}) : c[input];
  };
  const Tensor first = operand(0, "transA");
  const Tensor product = scaled(matmul(first, operand(1, "transB")), c.real("alpha", 1));
  return c.has(2) && c.real("beta", 1) != 0 ? product + scaled(c[2], c.real("beta", 1)) : product;
}

// A tensor of an Einsum, with a letter for each axis.
struct Lettered {
  Tensor tensor;
  std::string letters;

  [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  [[nodiscard]] Shape sizes(const std::string& of) const {
    Shape shape;
    for (const char letter : of) shape.push_back(tensor.extent(static_cast<int>(letters.find(letter))));
    return shape;
  }
  // Puts the axes in this order, and sums the others away.
  [[nodiscard]] Tensor arranged(const std::string& order) const {
    std::vector<int> axes;
    for (const char letter : order) {
      require(has(letter), "a letter of the result is in no input");
      axes.push_back(static_cast<int>(letters.find(letter)));
    }
    std::vector<int> summed = axes_from(0, tensor.rank());
    std::erase_if(summed, [&](int axis) { return std::ranges::count(axes, axis) > 0; });
    axes.insert(axes.end(), summed.begin(), summed.end());
    return reshape(transpose(reduce(Reduction::sum, tensor, summed), axes), sizes(order));
  }
};

// The product of two, as one MatMul. It keeps the letters that are in `wanted`.
Lettered contract(const Lettered& a, const Lettered& b, const std::string& wanted) {
  std::string shared;
  std::string rows;
  std::string terms;
  std::string columns;
  const auto is_wanted = [&](char letter) { return wanted.find(letter) != std::string::npos; };
  for (const char letter : a.letters) {
    if (b.has(letter)) (is_wanted(letter) ? shared : terms) += letter;
    if (!b.has(letter) && is_wanted(letter)) rows += letter;
  }
  for (const char letter : b.letters) {
    if (!a.has(letter) && is_wanted(letter)) columns += letter;
  }
  const auto matrices = [&](const Lettered& x, const std::string& down, const std::string& across) {
    Shape shape = x.sizes(shared);
    shape.insert(shape.end(), {element_count(x.sizes(down)), element_count(x.sizes(across))});
    return reshape(x.arranged(shared + down + across), shape);
  };
  const Tensor first = matrices(a, rows, terms);
  const Tensor product = matmul(first, matrices(b, terms, columns));
  Shape shape = product.shape();
  shape.resize(shared.size());
  for (const Shape& more : {a.sizes(rows), b.sizes(columns)})
    shape.insert(shape.end(), more.begin(), more.end());
  return {reshape(product, shape), shared + rows + columns};
}

Tensor einsum(Call& c) {
  std::string left = c.find("equation") != nullptr ? c.find("equation")->text : "";
  std::erase(left, ' ');
  require(left.size() <= 256, "its equation is too long");
  const size_t arrow = left.find("->");
  std::string result = arrow != std::string::npos ? left.substr(arrow + 2) : "...";
  left = left.substr(0, arrow) + ',';
  for (char letter = 'A'; letter <= 'z' && arrow == std::string::npos; ++letter) {
    if (std::ranges::count(left, letter) == 1) result += letter;
  }
  // The axes that an ellipsis stands for get digits.
  const std::string digits("01234567", kMostAxes);
  size_t most_digits = 0;
  std::vector<Lettered> operands;
  for (const Tensor input : c.inputs()) {
    require(!left.empty(), "its equation has too few inputs");
    std::string letters = left.substr(0, left.find(','));
    left.erase(0, letters.size() + 1);
    if (const size_t dots = letters.find("..."); dots != std::string::npos) {
      const auto count = static_cast<size_t>(std::max<int64_t>(input.rank() + 3 - std::ssize(letters), 0));
      letters.replace(dots, 3, digits.substr(kMostAxes - count));
      most_digits = std::max(most_digits, count);
    }
    require(std::ssize(letters) == input.rank() &&
                std::ranges::all_of(letters,
                                    [&](char letter) { return std::ranges::count(letters, letter) == 1; }),
            "each axis of an input needs a letter of its own");
    operands.push_back({input, letters});
  }
  if (const size_t dots = result.find("..."); dots != std::string::npos)
    result.replace(dots, 3, digits.substr(kMostAxes - most_digits));
  Lettered total = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) {
    std::string wanted = result;
    for (size_t later = i + 1; later < operands.size(); ++later) wanted += operands[later].letters;
    total = contract(total, operands[i], wanted);
  }
  return total.arranged(result);
}

using Reducer = std::function<Tensor(Tensor x, const std::vector<int>& axes)>;

auto reduction_operator(Reducer reducer) {
  return [reducer = std::move(reducer)](Call& c) {
    std::vector<int> axes = axes_within(c.integers("axes", 1), c[0].rank());
    if (axes.empty() && !c.flag("noop_with_empty_axes")) axes = axes_from(0, c[0].rank());
    const Tensor result = reducer(c[0], axes);
    Shape shape;
    for (int axis = 0; axis < result.rank(); ++axis) {
      if (c.flag("keepdims", true) || std::ranges::count(axes, axis) == 0)
        shape.push_back(result.extent(axis));
    }
    return reshape(result, shape);
  };
}

template <Reduction kReduction>
Tensor reduce_by(Tensor x, const std::vector<int>& axes) {
  return reduce(kReduction, x, axes);
}

constexpr auto sum_over = reduce_by<Reduction::sum>;

Tensor index_of_extreme(Call& c, Reduction reduction) {
  c.number = onnx::Number::integer;
  const int axis = c.axis(0);
  const bool last = c.flag("select_last_index");
  const Reduction pick = last ? Reduction::max : Reduction::min;
  const Tensor is_extreme = map(MapFunction::equal, {c[0], reduce(reduction, c[0], {axis})});
  const Tensor candidates =
      map(MapFunction::select, {is_extreme, positions_along(c[0], axis), double{identity_of(pick)}});
  Shape shape = c[0].shape();
  shape[axis] = 1;
  if (!c.flag("keepdims", true)) shape.erase(shape.begin() + axis);
  return reshape(reduce(pick, candidates, {axis}), shape);
}

// Less its largest, so that no exponential overflows.
Tensor below_largest(Tensor x, const std::vector<int>& axes) { return x - reduce(Reduction::max, x, axes); }

Tensor log_of_exponentials(Tensor x, const std::vector<int>& axes) {
  return map(MapFunction::log, {sum_over(map(MapFunction::exp, {below_largest(x, axes)}), axes)});
}

Tensor softmax(Tensor x, const std::vector<int>& axes) {
  const Tensor exponentials = map(MapFunction::exp, {below_largest(x, axes)});
  return exponentials / sum_over(exponentials, axes);
}

std::vector<int> softmax_axes(const Call& c) {
  return c.opset < 13 ? axes_from(c.axis(1), c[0].rank()) : std::vector{c.axis(-1)};
}

// As a product with a triangle of ones.
Tensor running_sum(Call& c) {
  const std::vector<int> axis = axes_within(c.integers("axis", 1), c[0].rank());
  require(axis.size() == 1, "it needs one axis");
  std::vector<int> swapped = axes_from(0, c[0].rank());
  std::swap(swapped[axis[0]], swapped.back());
  const int64_t size = c[0].fixed_size(axis[0]);
  const Tensor order =
      along_axis(reshape(c.scalar(0), {1}), 0, size, [&](int64_t i) { return c.flag("reverse") ? -i : i; });
  const Tensor ones =
      map(MapFunction::less, {reshape(order, {size, 1}), order + (c.flag("exclusive") ? 0.0 : 1.0)});
  return transpose(matmul(transpose(c[0], swapped), ones), swapped);
}

Tensor inverse_root(const Call& c, Tensor variance) {
  return 1.0 / map(MapFunction::sqrt, {variance + c.real("epsilon", 1e-5)});
}

// The normalised tensor, the mean, and the inverse of the standard deviation.
std::vector<Tensor> normalise(const Call& c, Tensor x, int first_axis) {
  const std::vector<int> axes = axes_from(first_axis, x.rank());
  const Tensor centre = mean(x, axes);
  const Tensor centred = x - centre;
  const Tensor inverse = inverse_root(c, mean(centred * centred, axes));
  return {centred * inverse, centre, inverse};
}

Tensor for_channels(const Call& c, size_t input) { return on_axis(c[input], 1, c[0].rank()); }

std::vector<Tensor> layer_normalisation(Call& c) {
  std::vector<Tensor> results = normalise(c, c[0], c.axis(-1));
  results[0] = results[0] * c[1];
  if (c.has(2)) results[0] = results[0] + c[2];
  return results;
}

Tensor batch_normalisation(Call& c) {
  require(!c.flag("training_mode"), "it is in training mode; export the network after eval()");
  const Tensor scale = for_channels(c, 1) * inverse_root(c, for_channels(c, 4));
  return (c[0] - for_channels(c, 3)) * scale + for_channels(c, 2);
}

Tensor group_normalisation(Call& c) {
  const int64_t groups = c.integer("num_groups", 0);
  const int64_t channels = c[0].fixed_size(1);
  require(channels > 0 && divides(groups, channels), "the groups must divide the channels");
  const Shape shape = c[0].shape();
  const Tensor grouped =
      reshape(c[0], {shape[0], groups, element_count({shape.begin() + 1, shape.end()}) / groups});
  const Tensor normal = normalise(c, grouped, 2)[0];
  // Opset 21 changed the scales from one for each group to one for each channel.
  if (c.opset < 21 && c[1].shape() == Shape{groups})
    return reshape(normal * on_axis(c[1], 1, 3) + on_axis(c[2], 1, 3), shape);
  return reshape(normal, shape) * for_channels(c, 1) + for_channels(c, 2);
}

Tensor norm(Tensor x, const std::vector<int>& axes, int64_t order) {
  require(order == 1 || order == 2, "p must be 1 or 2");
  return order == 1 ? sum_over(map(MapFunction::abs, {x}), axes)
                    : map(MapFunction::sqrt, {sum_over(x * x, axes)});
}

Tensor attention(Call& c) {
  require(c.operands.size() <= 4 || (!c.has(4) && !c.has(5) && !c.has(6)),
          "a cache of keys is not supported");
  require(c.real("softcap", 0) == 0, "softcap is not supported");
  // As [batch, heads, sequence, size].
  const auto by_head = [&](size_t input, const std::string& count) {
    const Tensor x = c[input];
    if (x.rank() == 4) return x;
    const int64_t heads = c.integer(count, 0);
    require(x.rank() == 3 && divides(heads, x.extent(2)), count + " must divide the last axis");
    return transpose(reshape(x, {x.extent(0), x.extent(1), heads, x.extent(2) / heads}), {0, 2, 1, 3});
  };
  const Tensor queries = by_head(0, "q_num_heads");
  const auto for_each_query_head = [&](size_t input) {
    const Tensor x = by_head(input, "kv_num_heads");
    const int64_t heads = queries.fixed_size(1);
    require(divides(x.extent(1), heads), "the keys' heads must divide the queries'");
    return take(x, 1, heads, [&](int64_t head) { return head * x.fixed_size(1) / heads; });
  };
  const double scale = c.real("scale", 1 / std::sqrt(static_cast<double>(queries.fixed_size(3))));
  Tensor scores = matmul(queries, transpose(for_each_query_head(1), {0, 1, 3, 2})) * scale;
  // Far enough below any score, and finite, as shaders need.
  constexpr double kHidden = -1e30;
  if (c.has(3))
    scores = c.number_in(3) == onnx::Number::boolean ? map(MapFunction::select, {c[3], scores, kHidden})
                                                     : scores + c[3];
  if (c.flag("is_causal")) {
    const Tensor is_later = map(MapFunction::less, {positions_along(scores, 2), positions_along(scores, 3)});
    scores = map(MapFunction::select, {is_later, kHidden, scores});
  }
  const Tensor weights = softmax(scores, {3});
  const Tensor y = matmul(weights, for_each_query_head(2));
  if (c[0].rank() == 4) return y;
  return reshape(transpose(y, {0, 2, 1, 3}), {y.extent(0), y.extent(2), y.extent(1) * y.extent(3)});
}

}  // namespace

OperatorTable layer_operators() {
  using Axes = const std::vector<int>&;
  return {
      {"Gemm", gemm},
      {"MatMul", [](Call& c) { return matmul(c[0], c[1]); }},
      {"Einsum", einsum},
      {"Attention", attention},

      {"ReduceSum", reduction_operator(sum_over)},
      {"ReduceProd", reduction_operator(reduce_by<Reduction::product>)},
      {"ReduceMin", reduction_operator(reduce_by<Reduction::min>)},
      {"ReduceMax", reduction_operator(reduce_by<Reduction::max>)},
      {"ReduceMean", reduction_operator(mean)},
      {"ReduceSumSquare", reduction_operator([](Tensor x, Axes axes) { return sum_over(x * x, axes); })},
      {"ReduceL1", reduction_operator([](Tensor x, Axes axes) { return norm(x, axes, 1); })},
      {"ReduceL2", reduction_operator([](Tensor x, Axes axes) { return norm(x, axes, 2); })},
      {"ReduceLogSum",
       reduction_operator([](Tensor x, Axes axes) { return map(MapFunction::log, {sum_over(x, axes)}); })},
      {"ReduceLogSumExp", reduction_operator([](Tensor x, Axes axes) {
         return log_of_exponentials(x, axes) + reduce(Reduction::max, x, axes);
       })},
      {"ArgMin", [](Call& c) { return index_of_extreme(c, Reduction::min); }},
      {"ArgMax", [](Call& c) { return index_of_extreme(c, Reduction::max); }},
      {"CumSum", running_sum},
      {"Softmax", [](Call& c) { return softmax(c[0], softmax_axes(c)); }},
      {"LogSoftmax",
       [](Call& c) {
         return below_largest(c[0], softmax_axes(c)) - log_of_exponentials(c[0], softmax_axes(c));
       }},

      {"LayerNormalization", layer_normalisation},
      {"RMSNormalization",
       [](Call& c) {
         return c[0] * inverse_root(c, mean(c[0] * c[0], axes_from(c.axis(-1), c[0].rank()))) * c[1];
       }},
      {"BatchNormalization", batch_normalisation},
      {"InstanceNormalization",
       [](Call& c) { return normalise(c, c[0], 2)[0] * for_channels(c, 1) + for_channels(c, 2); }},
      {"GroupNormalization", group_normalisation},
      {"LpNormalization",
       [](Call& c) {
         const Tensor length = norm(c[0], {c.axis(-1)}, c.integer("p", 2));
         return map(MapFunction::select, {length, c[0] / length, 0.0});
       }},
  };
}

}  // namespace weft::codegen
