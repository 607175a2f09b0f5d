#include "cli/commands/inspect_command.h"

#include <CLI/CLI.hpp>
#include <memory>
#include <utility>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/options/input_options.h"
#include "pipeline/inspect/inspect.h"
#include "platform/threads.h"

namespace weft {
namespace {

struct InspectArguments {
  std::vector<std::string> inputs;
  InputOptions options;
  std::string dump_folder;
  std::string manifest_file;
  Replace replace = Replace::ours;
  bool json = false;
};

InspectRequest make_request(InspectArguments arguments, bool wants_manifest) {
  // In `inspect --manifest INPUT` the option has taken the input for its optional value.
  if (arguments.inputs.empty() && !arguments.manifest_file.empty())
    arguments.inputs = {std::exchange(arguments.manifest_file, "")};
  if (arguments.inputs.empty()) throw CLI::RequiredError("INPUT");
  InspectRequest request{{arguments.inputs.begin(), arguments.inputs.end()}, arguments.options, {}, {}};
  if (!arguments.dump_folder.empty()) request.dump_folder = arguments.dump_folder;
  request.replace = arguments.replace;
  if (wants_manifest) request.manifest_file = arguments.manifest_file == "-" ? "" : arguments.manifest_file;
  return request;
}

void run(const InspectRequest& request, bool json) {
  std::vector<std::string> warnings;
  Inspection inspection;
  with_threads(0, [&] { inspection = inspect(request, warnings); });
  for (const std::string& warning : warnings) print_warning(warning);
  if (json) return print(inspection_json(inspection, warnings));
  print(inspection.manifest.empty() ? inspection_text(inspection) : inspection.manifest);
}

}  // namespace

void add_inspect_command(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App* command = app.add_subcommand("inspect", "Show how an input is understood");
  command->add_option("INPUT", arguments->inputs,
                      "A folder of maps, image files, a manifest (- for standard input) or a glTF model");
  command
      ->add_option("--dump", arguments->dump_folder,
                   "Write the values as loaded, and their mips, as float EXR")
      ->type_name("DIR");
  add_replace_flag(*command, arguments->replace);
  const CLI::Option* manifest =
      command
          ->add_option("--manifest", arguments->manifest_file,
                       "Write a manifest to edit, to FILE or else to standard output")
          ->type_name("[FILE]")
          ->expected(0, 1);
  add_json_flag(*command, arguments->json);
  add_input_options(*command, arguments->options);
  command->callback(
      [arguments, manifest] { run(make_request(*arguments, manifest->count() > 0), arguments->json); });
}

}  // namespace weft
