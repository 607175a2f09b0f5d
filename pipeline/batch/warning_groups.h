// Warnings by their codes, so that a fault in a thousand materials takes a few lines.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/notes.h"

namespace weft::batch {

struct WarningGroup {
  size_t count = 0;
  std::vector<std::string> examples;  // The first few.
};

class WarningGroups {
 public:
  void add(const std::vector<Note>& notes);

  [[nodiscard]] const std::map<NoteCode, WarningGroup>& groups() const { return groups_; }
  // One for each example, and one for the rest of a group.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  std::map<NoteCode, WarningGroup> groups_;
};

// The note's message, and then its code in brackets.
[[nodiscard]] std::string coded_message(const Note& note);

}  // namespace weft::batch
