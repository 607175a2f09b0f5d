#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/input_options.h"
#include "encoder/ladder.h"
#include "pipeline/compress.h"
#include "pipeline/os.h"
#include "pipeline/threads.h"

namespace weft {
namespace {

struct Arguments {
  CompressRequest request;
  std::vector<std::string> inputs;
  std::string output;
  std::string gltf;
  std::string effort = "default";
  std::string device = "auto";
  int threads = 0;
  bool json = false;
};

// CLI::Range lets "nan" through.
CLI::Validator number_from(double least, double most) {
  const std::string range = CLI::detail::to_string(least) + " to " + CLI::detail::to_string(most);
  return {[=](const std::string& text) {
            char* end = nullptr;
            const double value = std::strtod(text.c_str(), &end);
            return *end == '\0' && value >= least && value <= most
                       ? ""
                       : "expected a number from " + range + ", not " + text;
          },
          range};
}

std::string check_shape(const std::string& name) {
  return encoder::find_shape(name) != nullptr
             ? ""
             : "there is no shape named " + name + "; `weft shapes` lists them";
}

void add_size_options(CLI::App& command, encoder::EncodeOptions& options) {
  CLI::Option* bpp =
      command.add_option("--bpp", options.bpp, "Most bits a texel, whole file counted; 5 by default")
          ->check(number_from(encoder::kMinBpp, encoder::kMaxBpp));
  CLI::Option* psnr =
      command.add_option("--psnr", options.psnr, "Find the smallest file that reaches this many dB")
          ->check(number_from(1, 100))
          ->excludes(bpp);
  command.add_option("--shape", options.shape, "Use this shape; `weft shapes` lists them")
      ->check(check_shape)
      ->excludes(bpp, psnr);
  command
      .add_option("--mips-per-tier", options.mips_per_tier,
                  "Mips that share their latents; 3 by default, 1 with hand-made mips")
      ->check(CLI::Range(1, container::kMaxTierMips));
}

void add_training_options(CLI::App& command, Arguments& arguments) {
  encoder::FitSettings& fit = arguments.request.encode_options.fit;
  CLI::Option* effort = command.add_option("--effort", arguments.effort, "How long to train")
                            ->check(CLI::IsMember({"fast", "default", "best"}));
  command.add_option("--epochs", fit.epochs, "Train for this many passes instead")
      ->check(CLI::Range(1, 100'000))
      ->excludes(effort);
  command.add_flag("--perceptual", fit.perceptual,
                   "Favour luminance, normals' direction and low roughness over PSNR");
  command.add_option("--seed", fit.seed, "Start from other random numbers");
  command.add_option("--device", arguments.device, "What to train on")->check(CLI::IsMember({"auto", "cpu"}));
  add_threads_option(command, arguments.threads);
}

void run(const Arguments& arguments) {
  CompressRequest request = arguments.request;
  request.inputs.assign(arguments.inputs.begin(), arguments.inputs.end());
  request.output = arguments.output;
  if (!arguments.gltf.empty()) request.gltf_output = arguments.gltf;
  if (arguments.effort == "fast") request.encode_options.fit.effort = encoder::Effort::fast;
  if (arguments.effort == "best") request.encode_options.fit.effort = encoder::Effort::best;

  ProgressBar bar;
  CompressObserver observer;
  observer.progress = [&](std::string_view material, std::string_view stage, double done) {
    bar.show(material, stage, done);
  };
  observer.warning = [&](const std::string& warning) {
    bar.clear();
    print_warning(warning);
  };
  observer.written = [&](const MaterialResult& result) {
    bar.clear();
    if (!arguments.json) print(result_text(result));
  };
  observer.interrupted = [&flag = os::catch_interrupts()] { return flag.load(); };

  Compressed result;
  with_threads(arguments.threads, [&] { result = compress(request, observer); });
  bar.clear();
  for (const std::string& error : result.errors) print_error(error);
  if (arguments.json) print(compressed_json(result));
  if (!arguments.json && result.model)
    print(result.model->string() + ": the model, pointing at these files\n");
  if (!result.errors.empty()) throw AlreadyReported();
}

}  // namespace

void add_compress_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("compress", "Train and write materials");
  command
      ->add_option("INPUT", arguments->inputs,
                   "A folder of maps, image files, a manifest (- for standard input) or a glTF model")
      ->required();
  add_output_option(*command, arguments->output, "The .weft file, or a folder for several materials");
  command->add_option("--gltf", arguments->gltf, "Also write the input model, pointing at the .weft files");
  add_size_options(*command, arguments->request.encode_options);
  add_training_options(*command, *arguments);
  add_json_flag(*command, arguments->json);
  add_input_options(*command, arguments->request.input_options);
  command->callback([arguments] { run(*arguments); });
}

}  // namespace weft
