#include "pipeline/batch/warning_groups.h"

#include <fmt/core.h>

namespace weft::batch {

void WarningGroups::add(const std::vector<Note>& notes) {
  constexpr size_t kExamples = 3;
  for (const Note& note : notes) {
    WarningGroup& group = groups_[note.code];
    if (++group.count <= kExamples) group.examples.push_back(note.message());
  }
}

std::vector<std::string> WarningGroups::lines() const {
  std::vector<std::string> lines;
  for (const auto& [code, group] : groups_) {
    for (const std::string& example : group.examples)
      lines.push_back(fmt::format("{} [{}]", example, code_name(code)));
    if (group.count > group.examples.size())
      lines.push_back(fmt::format("and more like these, {} in all; --json lists them [{}]", group.count,
                                  code_name(code)));
  }
  return lines;
}

std::string coded_message(const Note& note) {
  return fmt::format("{} [{}]", note.message(), code_name(note.code));
}

}  // namespace weft::batch
