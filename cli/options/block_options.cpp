#include "cli/options/block_options.h"

#include <CLI/CLI.hpp>

namespace weft {
namespace {

std::optional<KeptMap> parse_kept_map(const std::string& text) {
  const size_t equals = text.rfind('=');
  KeptMap kept{text.substr(0, equals), {}};
  if (kept.selector.empty()) return std::nullopt;
  if (equals == std::string::npos) return kept;
  for (const char* format : {"BC1", "BC3", "BC4", "BC5", "BC6H", "BC7"}) {
    if (CLI::detail::to_lower(text.substr(equals + 1)) == CLI::detail::to_lower(format)) kept.format = format;
  }
  return kept.format.empty() ? std::nullopt : std::optional(kept);
}

}  // namespace

void add_block_options(CLI::App& command, std::optional<BlockSet>& match, std::vector<KeptMap>& kept) {
  const auto set_match = [&match](const std::string& name) {
    match = name == "bc7" ? BlockSet::bc7 : BlockSet::bc1;
  };
  command
      .add_option_function<std::string>("--match", set_match,
                                        "Find the smallest file in which every map has that BCn set's PSNR")
      ->check(CLI::IsMember({"bc7", "bc1"}))
      ->excludes("--bpp", "--psnr");
  const auto add_kept = [&kept](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      const std::optional<KeptMap> parsed = parse_kept_map(text);
      if (!parsed) {
        throw CLI::ValidationError("--keep-bcn",
                                   "expected a map's name or role, perhaps with = and one of bc1, bc3, "
                                   "bc4, bc5, bc6h and bc7, not " +
                                       text);
      }
      kept.push_back(*parsed);
    }
    return true;
  };
  command.add_option("--keep-bcn", add_kept, "Keep a map as BCn as well, such as opacity=bc4")
      ->type_name("MAP[=FORMAT]")
      ->take_all()
      ->group("Input");
}

}  // namespace weft
