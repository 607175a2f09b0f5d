#include <gtest/gtest.h>

#include "formats/settings/tree_settings.h"
#include "pipeline/batch/byte_sizes.h"
#include "tests/support/texels.h"

namespace weft {
namespace {

const KnownOptions kKnown = {{"bpp", {.excludes = {"psnr"}}},
                             {"psnr", {.excludes = {"bpp"}}},
                             {"strict", {.is_flag = true}},
                             {"weight", {.repeats = true}}};

TreeSettings settings_from(std::string_view text) {
  Notes notes;
  return parse_tree_settings(
      std::as_bytes(std::span(text)), "weft.json", kKnown, [](const auto&) {}, notes);
}

TEST(PathPattern, MatchesAsGitignoreDoes) {
  const std::tuple<const char*, const char*, bool> cases[] = {{"wip", "a/WIP/b.png", true},
                                                              {"wip/", "a/wip/b", true},
                                                              {"wip", "a/wipe/b", false},
                                                              {"/wip", "a/wip", false},
                                                              {"./wip", "wip/a", true},
                                                              {"a/b", "x/a/b", false},
                                                              {"*.psd", "a/b/c.psd", true},
                                                              {"*.psd", "c.psd.png", false},
                                                              {"a/*.psd", "a/b/c.psd", false},
                                                              {"a/**/c", "a/c", true},
                                                              {"a/**/c", "a/x/y/c/d", true},
                                                              {"a/**/c", "a/x/cd", false},
                                                              {"?", "漢", true},
                                                              {"??", "é", false},
                                                              {"*a*b", "xaybzb", true},
                                                              {"a\\b", "a/b", true},
                                                              {"[a]", "[a]", true},
                                                              {"**", "a", true}};
  for (const auto& [pattern, path, matches] : cases)
    EXPECT_EQ(PathPattern(pattern).matches(path), matches) << pattern << " on " << path;
}

TEST(TreeSettings, EveryKindOfValueBecomesWords) {
  const TreeSettings settings =
      settings_from(R"({"$schema": "", "options": {"bpp": 4.0, "strict": true, "psnr": false},
      "rules": [{"match": "a", "options": {"weight": {"normal": 2.5}}},
                {"match": ["b", "c"], "options": {"weight": ["a=1", "b=2"], "bpp": "1e1"}},]})");
  EXPECT_EQ(settings.options, (OptionValues{{"bpp", {"4"}}, {"psnr", {}}, {"strict", {"true"}}}));
  EXPECT_EQ(settings.rules.at(0).options, (OptionValues{{"weight", {"normal=2.5"}}}));
  EXPECT_EQ(settings.rules.at(1).options, (OptionValues{{"weight", {"a=1", "b=2"}}, {"bpp", {"1e1"}}}));
}

TEST(TreeSettings, AMistakeIsNamedWithItsPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"excludes": []})", "did you mean \"exclude\""},
      {R"({"bpp": 4})", R"({"options": {"bpp": 4}})"},
      {R"({"options": {"threads": 4}})", "belong on the command line"},
      {R"({"options": {"bpp": [4, 5]}})", "options.bpp: expected a number or a word"},
      {R"({"options": {"strict": "no"}})", "options.strict: expected true or false"},
      {R"({"rules": [{"options": {}}]})", "rules[0]: expected the key \"match\""},
      {R"({"exclude": ["a", "../b"]})", "exclude[1]: expected a pattern"},
      {R"({"exclude": ""})", "exclude: expected a pattern"},
      {R"({"exclude": "!keep"})", "without !"}};
  for (const auto& mistake : cases)
    EXPECT_TRUE(
        test::fails_with([&] { return settings_from(mistake.first); }, {"weft.json", mistake.second}));
}

TEST(TreeSettings, ALaterOptionReplacesWhatItExcludesAndAddsToWhatRepeats) {
  OptionValues values = {{"bpp", {"4"}}, {"strict", {"true"}}, {"weight", {"a=1"}}};
  override_options(values, {{"psnr", {"40"}}, {"strict", {}}, {"weight", {"b=2"}}}, kKnown);
  EXPECT_EQ(values, (OptionValues{{"psnr", {"40"}}, {"weight", {"a=1", "b=2"}}}));
  override_options(values, {{"bpp", {}}, {"weight", {}}}, kKnown);
  EXPECT_EQ(values, (OptionValues{{"psnr", {"40"}}}));
}

TEST(ByteSizes, UnitsArePowersOf1024) {
  EXPECT_EQ(batch::parse_size("0"), 0U);
  EXPECT_EQ(batch::parse_size("64kB"), 65'536U);
  EXPECT_EQ(batch::parse_size("1.5 GiB"), 1'610'612'736U);
  for (const char* bad : {"", "G", "-1", "nan", "1X", "1GG", "1e30"})
    EXPECT_FALSE(batch::parse_size(bad)) << bad;
  EXPECT_EQ(batch::size_text(1'610'612'736), "1.5 GiB");
}

}  // namespace
}  // namespace weft
