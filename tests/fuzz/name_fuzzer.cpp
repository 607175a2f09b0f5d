// The input is a folder's file names, one a line.
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "import/names/name_groups.h"
#include "pipeline/map_files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::istringstream lines(std::string(data, data + size));
  std::vector<std::filesystem::path> files;
  for (std::string line; std::getline(lines, line) && files.size() < 16;) {
    const std::string renamed = weft::replace_role_word(weft::name_without_mip(line), "Gloss");
    if (std::filesystem::path(weft::map_file_name(renamed, 1, "png")).has_parent_path()) std::abort();
    files.emplace_back(line);
  }
  weft::Notes notes;
  // It opens no files.
  weft::NameHints hints;
  hints.probe.survey = [&](const weft::ImageSource&) {
    return weft::ImageSurvey{size % 3 == 0, size % 3 == 1, 1};
  };
  size_t placed = 0;
  for (const weft::FileGroup& group : weft::group_by_name(files, "folder", size % 2 == 0, notes, hints)) {
    if (group.files.empty()) std::abort();
    placed += group.files.size();
  }
  // No file is used twice, and each that is dropped is listed.
  if (placed + notes.unused.size() != files.size()) std::abort();
  return 0;
}
