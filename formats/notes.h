#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/note_codes.h"

namespace weft {

// Something that was settled while reading an input.
struct Note {
  enum class Kind {
    decision,  // Follows a documented rule. Only `inspect` shows it.
    warning,
    guess,  // A warning, or an error under --strict.
  };

  [[nodiscard]] std::string message() const { return subject + ": " + text; }

  Kind kind;
  NoteCode code;
  std::string subject;  // Usually a file.
  std::string text;
};

// An image that is in no material.
struct UnusedImage {
  std::filesystem::path file;
  std::string reason;
};

struct Notes {
  void decide(std::string_view subject, std::string_view text);
  void warn(NoteCode code, std::string_view subject, std::string_view text);
  void guess(NoteCode code, std::string_view subject, std::string_view text);
  // Lists an image as unused, with a note that says so.
  void skip(const std::filesystem::path& image, std::string_view reason,
            Note::Kind kind = Note::Kind::decision, NoteCode code = NoteCode::none);

  // For a file that was read, or a folder that was listed, to settle anything. An empty path is the current
  // folder.
  void consult(const std::filesystem::path& path) { consulted.insert(path.empty() ? "." : path); }
  void append(const Notes& more);
  // Appends the warnings and guesses as messages. If `strict`, throws when there is any guess.
  void report(bool strict, std::vector<std::string>& warnings) const;

  std::vector<Note> all;
  std::vector<UnusedImage> unused;
  std::set<std::filesystem::path> consulted;
};

// Throws std::runtime_error with the message "subject: cause".
[[noreturn]] void refuse(std::string_view subject, std::string_view cause);

}  // namespace weft
