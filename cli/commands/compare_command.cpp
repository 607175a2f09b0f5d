#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/options/input_options.h"
#include "pipeline/compare/compare.h"
#include "platform/threads.h"

namespace weft {
namespace {

struct CompareArguments {
  CompareRequest request;
  std::vector<std::string> paths;
  std::string against;
  std::string html;
  int threads = 0;
  bool json = false;
};

void run_compare(const CompareArguments& arguments) {
  if (arguments.paths.size() < 2) throw CLI::RequiredError("FILE");
  CompareRequest request = arguments.request;
  request.inputs.assign(arguments.paths.begin(), arguments.paths.end() - 1);
  request.file = arguments.paths.back();
  request.against = arguments.against;
  request.html = arguments.html;
  ProgressBar bar;
  request.progress = [&](std::string_view material, double done) { bar.show(material, "comparing", done); };
  Comparison result;
  with_threads(arguments.threads, [&] { result = compare(request); });
  bar.clear();
  for (const std::string& warning : result.warnings) print_warning(warning);
  print(arguments.json ? comparison_json(result) : comparison_text(result));
}

}  // namespace

void add_compare_command(CLI::App& app) {
  const auto arguments = std::make_shared<CompareArguments>();
  const auto not_empty = [](const std::string& text) { return text.empty() ? "expected a path" : ""; };
  CLI::App* command = app.add_subcommand("compare", "Show a .weft file's quality and memory beside BCn's");
  command->add_option("INPUT_AND_FILE", arguments->paths, "The input that compress had, then the .weft file")
      ->required();
  CLI::Option* html = command->add_option("--html", arguments->html, "Also write one page to look at")
                          ->type_name("FILE")
                          ->check(not_empty);
  CLI::Option* megabytes = command
                               ->add_option("--html-mb", arguments->request.page_megabytes,
                                            "The page's largest size, in megabytes")
                               ->type_name("N")
                               ->check(CLI::Range(1, 100'000))
                               ->capture_default_str()
                               ->needs(html);
  command
      ->add_flag("--html-whole", arguments->request.whole_page,
                 "Put every texel in the page, however large that makes it")
      ->needs(html)
      ->excludes(megabytes);
  command->add_option("--against", arguments->against, "Also score your own DDS files, named as the maps are")
      ->type_name("DIR")
      ->check(not_empty);
  command->add_flag("--bc5-normals", arguments->request.normals_in_bc5,
                    "Put normals in BC5 and rebuild Z, in the sets and when transcoding");
  add_replace_flag(*command, arguments->request.replace);
  add_threads_option(*command, arguments->threads);
  add_json_flag(*command, arguments->json);
  add_input_options(*command, arguments->request.input_options);
  command->callback([arguments] { run_compare(*arguments); });
}

}  // namespace weft
