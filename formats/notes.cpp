#include "formats/notes.h"

#include <fmt/core.h>

#include <stdexcept>

namespace weft {

void Notes::decide(std::string_view subject, std::string_view text) {
  all.push_back({Note::Kind::decision, NoteCode::none, std::string(subject), std::string(text)});
}

void Notes::warn(NoteCode code, std::string_view subject, std::string_view text) {
  all.push_back({Note::Kind::warning, code, std::string(subject), std::string(text)});
}

void Notes::guess(NoteCode code, std::string_view subject, std::string_view text) {
  all.push_back({Note::Kind::guess, code, std::string(subject), std::string(text)});
}

void Notes::skip(const std::filesystem::path& image, std::string_view reason, Note::Kind kind,
                 NoteCode code) {
  all.push_back({kind, code, image.string(), fmt::format("skipped: {}", reason)});
  unused.push_back({image, std::string(reason)});
}

void Notes::append(const Notes& more) {
  all.insert(all.end(), more.all.begin(), more.all.end());
  unused.insert(unused.end(), more.unused.begin(), more.unused.end());
  consulted.insert(more.consulted.begin(), more.consulted.end());
}

void Notes::report(bool strict, std::vector<std::string>& warnings) const {
  std::string guesses;
  for (const Note& note : all) {
    if (note.kind == Note::Kind::decision) continue;
    const std::string message = note.message();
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
