#include "codegen/onnx/import.h"

#include <fmt/format.h>

#include <set>

#include "codegen/graph/passes.h"
#include "codegen/onnx/call.h"

namespace weft::codegen {
namespace {

const OperatorTable& operator_table() {
  static const OperatorTable table = [] {
    OperatorTable all;
    for (const auto part : {elementwise_operators, shape_operators, layer_operators, image_operators})
      all.merge(part());
    return all;
  }();
  return table;
}

std::string dimension_name(const onnx::Port& input, size_t axis) {
  const std::string& name = (*input.shape)[axis].name;
  return name.empty() ? fmt::format("{}:{}", input.name, axis) : name;
}

// Every input's shape. Exporters give each input's first axis a name of its own, so those are all the batch.
std::vector<Shape> input_shapes(const std::vector<onnx::Port>& inputs, const DimensionSizes& sizes) {
  std::vector<Shape> shapes;
  std::set<std::string> all;
  std::set<std::string> open;
  std::set<std::string> batch;
  for (const onnx::Port& input : inputs) {
    require(input.shape.has_value(), fmt::format("input {} has no shape", onnx::quote(input.name)));
    Shape& shape = shapes.emplace_back();
    for (const onnx::Dimension& dimension : *input.shape) {
      if (dimension.size) {
        shape.emplace_back(*dimension.size);
        continue;
      }
      const std::string name = dimension_name(input, shape.size());
      all.insert(name);
      if (!sizes.contains(name)) (shape.empty() ? batch : open).insert(name);
      shape.push_back(sizes.contains(name) ? sizes.at(name) : kBatch);
    }
  }
  const auto listed = [](const std::set<std::string>& names) {
    std::vector<std::string> quoted;
    quoted.reserve(names.size());
    for (const std::string& name : names) quoted.push_back(onnx::quote(name));
    return names.empty() ? "none" : fmt::format("{}", fmt::join(quoted, ", "));
  };
  for (const auto& size : sizes) {
    if (!all.contains(size.first))
      throw GraphError(fmt::format("no input has an open dimension named {}; there are: {}",
                                   onnx::quote(size.first), listed(all)));
  }
  std::erase_if(open, [&](const std::string& name) { return batch.contains(name); });
  if (open.size() > (batch.empty() ? 1 : 0))
    throw GraphError(fmt::format("only the batch can be of any size; give sizes for {} with --dim NAME=SIZE",
                                 listed(open)));
  return shapes;
}

class Importer {
 public:
  explicit Importer(int64_t opset) : opset_(opset) {}

  TensorGraph run(const onnx::Graph& file, const DimensionSizes& sizes) {
    // Before anything else, as this is what a user most needs to know.
    for (const onnx::Node& node : file.nodes) labelled(describe(node), [&] { require_support(node); });
    const std::vector<Shape> shapes = input_shapes(file.inputs, sizes);
    for (size_t i = 0; i < shapes.size(); ++i) {
      const onnx::Port& input = file.inputs[i];
      labelled("input " + onnx::quote(input.name), [&] {
        require(input.number != onnx::Number::other, "it is not a tensor of numbers");
        define(input.name, {{add_input(graph_, input.name, shapes[i])}, input.number});
      });
    }
    add_nodes(file);
    require(!file.outputs.empty(), "the network has no output");
    for (const onnx::Port& output : file.outputs) {
      labelled("output " + onnx::quote(output.name), [&] {
        const Value& value = value_of(output.name);
        require(!value.is_sequence, "it is a sequence, and not a tensor");
        add_output(value.tensors[0], output.name);
      });
    }
    simplify(graph_);
    return std::move(graph_);
  }

 private:
  struct Value {
    std::vector<Tensor> tensors;
    onnx::Number number = onnx::Number::floating;
    bool is_sequence = false;
  };

  // Gives the label to the nodes that `work` adds, and to its error.
  void labelled(const std::string& label, const std::function<void()>& work) {
    const size_t first = graph_.nodes.size();
    try {
      work();
    } catch (const GraphError& error) {
      throw GraphError(fmt::format("{}: {}", label, error.what()));
    }
    for (size_t id = first; id < graph_.nodes.size(); ++id) graph_.nodes[id].origin = label;
  }

  static void require_support(const onnx::Node& node) {
    require(node.domain.empty() && (node.op_type == "If" || operator_table().contains(node.op_type)),
            "this operator is not supported; `weft compile --help` lists those that are");
  }

  void define(const std::string& name, const Value& value) {
    require(values_.try_emplace(name, value).second, onnx::quote(name) + " is defined twice");
  }

  const Value& value_of(const std::string& name) {
    const auto found = values_.find(name);
    if (found == values_.end())
      throw GraphError(fmt::format("it needs {}, which nothing before it makes", onnx::quote(name)));
    return found->second;
  }

  void add_nodes(const onnx::Graph& file) {
    for (const auto& entry : file.initialisers) {
      labelled("tensor " + onnx::quote(entry.first), [&] {
        define(entry.first, {{file_constant(graph_, entry.second)}, entry.second.number});
      });
    }
    for (const onnx::Node& node : file.nodes) labelled(describe(node), [&] { add_node(node); });
  }

  void add_node(const onnx::Node& node) {
    require_support(node);
    Call call{graph_, sizes_, node, opset_, {}, {}};
    for (const std::string& name : node.inputs) {
      const Value value = name.empty() ? Value() : value_of(name);
      charge_folding(graph_, std::ssize(value.tensors));
      call.operands.push_back(value.tensors);
      call.operand_numbers.push_back(value.number);
    }
    call.number = call.number_in(0);
    const std::vector<Value> results = node.op_type == "If" ? take_branch(call) : apply_rule(call);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i].empty()) continue;
      require(i < results.size(), fmt::format("its output {} is not supported", i));
      define(node.outputs[i], results[i]);
    }
  }

  std::vector<Value> apply_rule(Call& call) {
    const std::vector<Tensor> tensors = operator_table().at(call.node.op_type)(call).tensors;
    if (call.makes_sequence) return {{tensors, call.number, true}};
    std::vector<Value> results;
    results.reserve(tensors.size());
    for (const Tensor tensor : tensors) results.push_back({{sizes_.settled(tensor)}, call.number});
    return results;
  }

  // PyTorch asks whether an axis is 1 before it squeezes it, and here the answer is known.
  std::vector<Value> take_branch(const Call& call) {
    require(call.values(0).size() == 1, "its condition must be one value");
    const onnx::Attribute* branch = call.find(call.values(0)[0] != 0 ? "then_branch" : "else_branch");
    require(branch != nullptr && branch->graph != nullptr, "a branch is missing");
    add_nodes(*branch->graph);
    std::vector<Value> results;
    for (const onnx::Port& output : branch->graph->outputs) results.push_back(value_of(output.name));
    for (const auto& entry : branch->graph->initialisers) values_.erase(entry.first);
    for (const onnx::Node& node : branch->graph->nodes) {
      for (const std::string& name : node.outputs) values_.erase(name);
    }
    return results;
  }

  int64_t opset_;
  TensorGraph graph_;
  SizeTensors sizes_;
  std::map<std::string, Value> values_;
};

}  // namespace

TensorGraph import_model(const onnx::Model& model, const DimensionSizes& sizes) {
  return Importer(model.opset).run(model.graph, sizes);
}

std::vector<std::string> supported_operators() {
  std::set<std::string> names{"If"};
  for (const auto& entry : operator_table()) names.insert(entry.first);
  return {names.begin(), names.end()};
}

}  // namespace weft::codegen
