#include "formats/note_codes.h"

#include <gtest/gtest.h>

#include <fstream>
#include <set>

namespace weft {
namespace {

TEST(NoteCodes, TheManualListsJustThoseThatThereAre) {
  std::ifstream page(WEFT_SOURCE_DIR "/docs/warnings.md");
  std::multiset<std::string> listed;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) listed.insert(line.substr(3, line.find('`', 3) - 3));
  }
  const std::vector<std::string_view> names = all_code_names();
  EXPECT_EQ(listed, std::multiset<std::string>(names.begin(), names.end()));
}

TEST(NoteCodes, EachNameLeadsBackToItsCode) {
  uint8_t code = 0;
  for (const std::string_view name : all_code_names()) EXPECT_EQ(parse_code(name), NoteCode{++code}) << name;
  EXPECT_EQ(parse_code("assumed-normals"), NoteCode::assumed_normals);
  EXPECT_EQ(parse_code(""), std::nullopt);
}

}  // namespace
}  // namespace weft
