#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/interrupts.h"
#include "cli/options/compress_options.h"
#include "cli/options/device_option.h"
#include "pipeline/compress/compress.h"
#include "platform/threads.h"

namespace weft {
namespace {

struct CompressArguments {
  CompressRequest request;
  std::vector<std::string> inputs;
  std::string output;
  std::string gltf;
  std::string depfile;
  encoder::DeviceRequest device;
  int threads = 0;
  bool json = false;
};

void run(const CompressArguments& arguments) {
  CompressRequest request = arguments.request;
  request.inputs.assign(arguments.inputs.begin(), arguments.inputs.end());
  request.output = arguments.output;
  if (!arguments.gltf.empty()) request.gltf_output = arguments.gltf;
  if (!arguments.depfile.empty()) request.depfile = arguments.depfile;
  request.options.scores_every_mip = arguments.json;
  request.choose_device = [&](const encoder::CardOpened& opened) {
    return encoder::choose_devices(arguments.device, 1, opened);
  };

  ProgressBar bar;
  encoder::DeviceChoice choice;
  CompressObserver observer;
  observer.chose = [&](const encoder::DeviceChoice& made) {
    choice = made;
    for (const std::string& warning : choice.warnings) print_warning(warning);
    print_devices(choice);
  };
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
  const InterruptWatch watch(arguments.json);
  observer.interrupted = [&] { return watch.interrupted(); };

  Compressed result;
  with_threads(arguments.threads, [&] { result = compress(request, observer); });
  bar.clear();
  for (const std::string& error : result.errors) print_error(error);
  if (arguments.json) print(compressed_json(result, choice));
  if (!arguments.json && result.model)
    print(result.model->string() + ": the model, pointing at these files\n");
  if (!result.errors.empty()) throw AlreadyReported();
}

}  // namespace

void add_compress_command(CLI::App& app) {
  const auto arguments = std::make_shared<CompressArguments>();
  CLI::App* command = app.add_subcommand("compress", "Train and write materials");
  command
      ->add_option("INPUT", arguments->inputs,
                   "A folder of maps, image files, a manifest (- for standard input) or a glTF model")
      ->required();
  add_output_option(*command, arguments->output, "The .weft file, or a folder for several materials");
  CLI::Option* gltf = command->add_option("--gltf", arguments->gltf,
                                          "Also write the input model, pointing at the .weft files");
  command
      ->add_flag("--strip-textures", arguments->request.strips_textures,
                 "Leave the original textures out of the written model")
      ->needs(gltf);
  command->add_option("--depfile", arguments->depfile, "Also write what was read, for Ninja or Make");
  add_compress_options(*command, arguments->request.options);
  add_device_option(*command, arguments->device);
  add_replace_flag(*command, arguments->request.replace);
  add_threads_option(*command, arguments->threads);
  add_json_flag(*command, arguments->json);
  command->callback([arguments] { run(*arguments); });
}

}  // namespace weft
