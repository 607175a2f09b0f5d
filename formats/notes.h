#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Something that was settled while reading an input.
struct Note {
  enum class Kind {
    decision,  // Follows a documented rule. Only `inspect` shows it.
    warning,
    guess,  // A warning, or an error under --strict.
  };
  Kind kind;
  std::string subject;  // Usually a file.
  std::string text;
};

struct Notes {
  void decide(std::string_view subject, std::string_view text) { add(Note::Kind::decision, subject, text); }
  void warn(std::string_view subject, std::string_view text) { add(Note::Kind::warning, subject, text); }
  void guess(std::string_view subject, std::string_view text) { add(Note::Kind::guess, subject, text); }

  void add(Note::Kind kind, std::string_view subject, std::string_view text);
  // For a file that was read, or a folder that was listed, to settle anything. An empty path is the current
  // folder.
  void consult(const std::filesystem::path& path) { consulted.insert(path.empty() ? "." : path); }
  void append(const Notes& more);
  // Appends the warnings and guesses as messages. If `strict`, throws when there is any guess.
  void report(bool strict, std::vector<std::string>& warnings) const;

  std::vector<Note> all;
  std::set<std::filesystem::path> consulted;
};

// Throws std::runtime_error with the message "subject: cause".
[[noreturn]] void refuse(std::string_view subject, std::string_view cause);

}  // namespace weft
