#include "formats/notes.h"

#include <fmt/core.h>

#include <stdexcept>

namespace weft {

void Notes::add(Note::Kind kind, std::string_view subject, std::string_view text) {
  all.push_back({kind, std::string(subject), std::string(text)});
}

void Notes::append(const Notes& more) {
  all.insert(all.end(), more.all.begin(), more.all.end());
  consulted.insert(more.consulted.begin(), more.consulted.end());
}

void Notes::report(bool strict, std::vector<std::string>& warnings) const {
  std::string guesses;
  for (const Note& note : all) {
    if (note.kind == Note::Kind::decision) continue;
    const std::string message = fmt::format("{}: {}", note.subject, note.text);
    if (strict && note.kind == Note::Kind::guess) {
      guesses += "\n  " + message;
    } else {
      warnings.push_back(message);
    }
  }
  if (!guesses.empty()) throw std::runtime_error("--strict allows no guesses:" + guesses);
}

void refuse(std::string_view subject, std::string_view cause) {
  throw std::runtime_error(fmt::format("{}: {}", subject, cause));
}

}  // namespace weft
