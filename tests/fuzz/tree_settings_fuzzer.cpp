#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "formats/settings/tree_settings.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const weft::KnownOptions known = {{"bpp", {.excludes = {"psnr"}}},
                                           {"psnr", {.excludes = {"bpp"}}},
                                           {"strict", {.is_flag = true}},
                                           {"weight", {.repeats = true}}};
  const weft::FileBytes bytes = std::as_bytes(std::span(data, size));
  try {
    weft::Notes notes;
    weft::TreeSettings settings = weft::parse_tree_settings(
        bytes, "weft.json", known, [](const auto&) {}, notes);
    for (const weft::NamingPattern& pattern : settings.naming) {
      const std::string_view name = weft::as_text(bytes).substr(0, 40);
      if (name.find(pattern.material_in(name).value_or("")) == std::string_view::npos) std::abort();
    }
    for (const weft::TreeRule& rule : settings.rules) {
      weft::override_options(settings.options, rule.options, known);
      for (const weft::PathPattern& pattern : rule.patterns) {
        // What matches a folder matches all that is in it.
        const std::string folder(weft::as_text(bytes).substr(0, 40));
        if (pattern.matches(folder) && !pattern.matches(folder + "/é.png")) std::abort();
      }
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
