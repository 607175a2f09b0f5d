// The commands that read a .weft file, or nothing.
#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/interrupts.h"
#include "pipeline/decompress/tree_export.h"
#include "pipeline/info/info.h"
#include "pipeline/info/shapes.h"
#include "platform/threads.h"

namespace weft {
namespace {

struct FileArguments {
  std::string file;
  std::string folder;
  std::string mip = "0";
  std::string format;
  std::string device = "auto";
  int threads = 0;
  bool no_srgb_tag = false;
  bool prune = false;
  Replace replace = Replace::ours;
  bool json = false;
};

std::string check_mip(const std::string& text) {
  const bool number =
      !text.empty() && text.size() <= 4 && text.find_first_not_of("0123456789") == std::string::npos;
  return number || text == "all" ? "" : "expected a mip's number or all, not " + text;
}

ExportRequest decompress_request(const FileArguments& arguments) {
  using enum OutputFormat;
  ExportRequest request{{arguments.file, arguments.folder, {}, {}}};
  if (arguments.mip != "all") request.mip = std::stoi(arguments.mip);
  for (const OutputFormat format : {png, exr, dds, ktx2}) {
    if (arguments.format == format_name(format)) request.format = format;
  }
  if (arguments.no_srgb_tag && !holds_blocks(request.format))
    throw CLI::ValidationError("--no-srgb-tag", "needs --format dds or ktx2");
  if (holds_blocks(request.format) && arguments.device != "auto" && arguments.device != "cpu")
    throw CLI::ValidationError("--device", "only the CPU writes DDS and KTX2");
  if (arguments.prune && !std::filesystem::is_directory(request.file))
    throw CLI::ValidationError("--prune", "needs a tree as the input");
  request.srgb_tags = !arguments.no_srgb_tag;
  request.replace = arguments.replace;
  request.prune = arguments.prune;
  return request;
}

void run_decompress(const FileArguments& arguments) {
  ExportRequest request = decompress_request(arguments);
  const InterruptWatch watch(arguments.json);
  const std::shared_ptr<gpu::Device> device = open_decoding_device(arguments.device);
  request.device = device.get();
  request.interrupted = [&] { return watch.interrupted(); };
  request.written = [&](const Decompressed& made) {
    for (const std::string& warning : made.warnings) print_warning(warning);
    if (arguments.json) return;
    for (const std::filesystem::path& file : made.files) print(file.string() + '\n');
  };
  if (!is_tree_or_model(request.file)) {
    Decompressed made;
    with_threads(arguments.threads, [&] { made = decompress(request); });
    request.written(made);
    if (arguments.json) print(decompressed_json(made));
    return;
  }
  Exported result;
  with_threads(arguments.threads, [&] { result = export_tree_or_model(request); });
  print(arguments.json ? exported_json(result) : exported_summary(result));
  for (const std::string& error : result.errors) print_error(error);
  if (!result.errors.empty()) throw AlreadyReported();
}

}  // namespace

void add_json_flag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object");
}

void add_replace_flag(CLI::App& command, Replace& replace) {
  command.add_flag_callback(
      "--replace", [&replace] { replace = Replace::any; }, "Also replace files that Weft did not write");
}

void add_output_option(CLI::App& command, std::string& path, const char* help) {
  // As an unset variable in a build script gives.
  const auto not_empty = [](const std::string& text) { return text.empty() ? "expected a path" : ""; };
  command.add_option("-o,--output", path, help)->required()->check(not_empty);
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "How many threads to use; every core by default")
      ->check(CLI::Range(1, 1024));
}

void add_decompress_command(CLI::App& app) {
  const auto arguments = std::make_shared<FileArguments>();
  CLI::App* command =
      app.add_subcommand("decompress", "Write a .weft file, a cooked tree or a model with ordinary textures");
  command->add_option("FILE", arguments->file, "A .weft file, a folder of them, or a model that --gltf wrote")
      ->required();
  add_output_option(*command, arguments->folder, "The folder for the images");
  command
      ->add_option("--mip", arguments->mip,
                   "Which mip; 0 by default. A DDS or KTX2 file also holds all smaller ones")
      ->type_name("N|all")
      ->check(check_mip);
  command
      ->add_option("--format", arguments->format, "By default png, or exr for a map whose source was float")
      ->check(CLI::IsMember({"png", "exr", "dds", "ktx2"}));
  command->add_flag("--no-srgb-tag", arguments->no_srgb_tag,
                    "Do not mark DDS or KTX2 files as sRGB, for readers that refuse those formats");
  command->add_flag("--prune", arguments->prune, "Remove a tree's earlier outputs whose sources are gone");
  add_replace_flag(*command, arguments->replace);
  command
      ->add_option("--device", arguments->device,
                   "What to decode on; auto is the CPU, which is done before a GPU starts")
      ->type_name("auto|cpu|cuda[:N]|hip[:N]")
      ->check([](const std::string& name) {
        return is_decoding_device(name) ? "" : "there is no device named " + name;
      });
  add_threads_option(*command, arguments->threads);
  add_json_flag(*command, arguments->json);
  command->callback([arguments] { run_decompress(*arguments); });
}

void add_info_command(CLI::App& app) {
  const auto arguments = std::make_shared<FileArguments>();
  CLI::App* command = app.add_subcommand("info", "Verify a .weft file, and show what it holds");
  command->add_option("FILE", arguments->file, "A .weft file")->required();
  add_json_flag(*command, arguments->json);
  command->callback(
      [arguments] { print(arguments->json ? info_json(arguments->file) : info_text(arguments->file)); });
}

void add_shapes_command(CLI::App& app) {
  const auto json = std::make_shared<bool>();
  CLI::App* command = app.add_subcommand("shapes", "List the shapes that compress can use");
  add_json_flag(*command, *json);
  command->callback([json] { print(*json ? shapes_json() : shapes_text()); });
}

}  // namespace weft
