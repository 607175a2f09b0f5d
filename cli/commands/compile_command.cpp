#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "pipeline/compile/compile.h"

namespace weft {
namespace {

struct CompileArguments {
  CompileRequest request;
  std::string file;
  std::string folder;
  std::string target;
  std::string precision = "f32";
  std::string weights;
  std::string name;
  std::vector<std::string> dimensions;
  bool json = false;
};

std::pair<std::string, int64_t> parse_dimension(const std::string& word) {
  const size_t equals = word.rfind('=');
  int64_t size = 0;
  if (equals == std::string::npos || !CLI::detail::lexical_cast(word.substr(equals + 1), size) || size < 1)
    throw CLI::ValidationError("--dim", word + " is not NAME=SIZE, such as height=256");
  return {word.substr(0, equals), size};
}

void run_compile(const CompileArguments& arguments) {
  CompileRequest request = arguments.request;
  request.file = arguments.file;
  request.folder = arguments.folder;
  for (const std::string& word : arguments.dimensions) request.dimensions.insert(parse_dimension(word));
  codegen::NetworkOptions& options = request.options;
  for (const codegen::Language& language : codegen::languages()) {
    if (language.name == arguments.target) options.target = language.target;
  }
  options.precision = arguments.precision == "f16" ? codegen::Precision::f16 : codegen::Precision::f32;
  if (!arguments.weights.empty())
    options.weights =
        arguments.weights == "baked" ? codegen::WeightPlace::baked : codegen::WeightPlace::buffer;
  if (!arguments.name.empty()) options.name = arguments.name;
  if (const std::string problem = problem_with(options); !problem.empty())
    throw CLI::ValidationError(problem);
  options.name = arguments.name;
  print(compile_network(request, arguments.json));
}

}  // namespace

void add_compile_command(CLI::App& app) {
  const auto arguments = std::make_shared<CompileArguments>();
  std::vector<std::string> targets;
  for (const codegen::Language& language : codegen::languages()) targets.emplace_back(language.name);
  CLI::App* command =
      app.add_subcommand("compile", "Turn a small neural network into shader, CUDA, HIP or C++ code");
  command->add_option("FILE", arguments->file, "An ONNX file")->required();
  add_output_option(*command, arguments->folder, "The folder for the code");
  command->add_option("--target", arguments->target, "The language")
      ->required()
      ->check(CLI::IsMember(targets));
  command->add_option("--name", arguments->name,
                      "What every identifier and file name starts with; FILE's name by default");
  command->add_option("--precision", arguments->precision, "Of the weights; f32 by default")
      ->check(CLI::IsMember({"f32", "f16"}));
  command
      ->add_option("--weights", arguments->weights,
                   "In the code, or in a file for a buffer; chosen by their size by default")
      ->check(CLI::IsMember({"baked", "buffer"}));
  command->add_flag("--cooperative-vectors", arguments->request.options.cooperative_vectors,
                    "For GLSL in f16: use GL_NV_cooperative_vector");
  command->add_option("--dim", arguments->dimensions, "NAME=SIZE: fixes a dimension that FILE leaves open")
      ->allow_extra_args(false);
  command->add_flag("--dump-graph", arguments->request.dump_graph,
                    "Show the graph, and its split into kernels");
  add_replace_flag(*command, arguments->request.replace);
  add_json_flag(*command, arguments->json);
  command->footer(operators_help);
  command->callback([arguments] { run_compile(*arguments); });
}

}  // namespace weft
