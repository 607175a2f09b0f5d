#include "import/names/map_name.h"

#include <algorithm>

#include "material/roles.h"

namespace weft {
namespace {

constexpr size_t kLongestWord = 48;
constexpr size_t kLongestStem = 255;

enum class TokenKind {
  text,
  variant,    // A number or version. It tells materials apart, but can follow the role.
  qualifier,  // A resolution, format, level or tile. It is no part of the material's name.
};

struct Token {
  size_t begin;
  size_t end;
  std::string lower;
  TokenKind kind = TokenKind::text;
};
using Tokens = std::vector<Token>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }
bool is_separator(char c) { return !is_digit(c) && !is_upper(c) && !is_lower(c); }

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// The value of a token of at most five digits, or -1.
int number_in(const Token& token) {
  return is_digit(token.lower[0]) && token.lower.size() <= 5 ? std::stoi(token.lower) : -1;
}

bool starts_token(std::string_view stem, size_t i) {
  if (is_digit(stem[i]) != is_digit(stem[i - 1])) return true;
  return is_upper(stem[i]) && (is_lower(stem[i - 1]) || (i + 1 < stem.size() && is_lower(stem[i + 1])));
}

// Cuts at separators, between letters and digits, and at the capitals of camel case.
Tokens tokenise(std::string_view stem) {
  Tokens tokens;
  for (size_t begin = 0, end = 1; begin < stem.size(); begin = end++) {
    if (is_separator(stem[begin])) continue;
    while (end < stem.size() && !is_separator(stem[end]) && !starts_token(stem, end)) ++end;
    tokens.push_back({begin, end, lower_case(stem.substr(begin, end - begin)),
                      is_digit(stem[begin]) ? TokenKind::variant : TokenKind::text});
  }
  return tokens;
}

bool joined(const Tokens& tokens, size_t i) {
  return i > 0 && i < tokens.size() && tokens[i - 1].end == tokens[i].begin;
}

// Qualifiers of a letter part and a number part, such as "2K" and "LOD0".
void mark_pairs(Tokens& tokens, MapName& name) {
  for (size_t i = 1; i < tokens.size(); ++i) {
    Token& first = tokens[i - 1];
    Token& second = tokens[i];
    if (!joined(tokens, i)) continue;
    const int before = number_in(first);
    const int after = number_in(second);
    if (before > 0 && before <= 32 && first.lower[0] != '0' && second.lower == "k") {
      name.resolution = first.lower + "k";
    } else if (first.lower == "lod" && after >= 0) {
      name.lod = after;
    } else if (first.lower == "mip" && after >= 0 && i + 1 == tokens.size()) {
      name.mip = after;
    } else if (before < 0 || !is_any_of(second.lower, {"bit", "bits"})) {
      if (is_any_of(first.lower, {"v", "var"}) && after >= 0) first.kind = TokenKind::variant;
      continue;
    }
    first.kind = second.kind = TokenKind::qualifier;
  }
}

void mark_words(Tokens& tokens, MapName& name) {
  for (size_t i = 1; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    const bool alone = !joined(tokens, i) && !joined(tokens, i + 1);
    const int number = number_in(token);
    const bool is_depth =
        (number == 16 || number == 32) && joined(tokens, i) &&
        is_any_of(tokens[i - 1].lower, {"disp", "nrm", "bump", "height", "normal", "displacement"});
    if (alone && token.lower.size() == 4 && number > 1000 && number < 2000) {
      name.tile = number;
      const bool last = std::all_of(tokens.begin() + static_cast<ptrdiff_t>(i) + 1, tokens.end(),
                                    [](const Token& later) { return later.kind == TokenKind::qualifier; });
      name.tile_certain = last && (number != 1024 || name.stem[token.begin - 1] == '.');
    } else if (alone && is_any_of(token.lower, {"256", "512", "2048", "4096", "8192", "16384"})) {
      name.resolution = token.lower;
    } else if (!is_depth && !is_any_of(token.lower, {"png", "jpg", "jpeg", "exr", "tif", "tiff", "tga"})) {
      continue;
    }
    token.kind = TokenKind::qualifier;
  }
}

// Words that say nothing at the end of a name: colour spaces, and a workflow after role and resolution.
void mark_endings(Tokens& tokens) {
  const size_t count = tokens.size();
  if (count > 4 && is_any_of(tokens.back().lower, {"metalness", "specular"}) &&
      tokens[count - 2].lower == "k" &&
      is_any_of(tokens[count - 4].lower,
                {"col", "nrm", "ao", "disp", "16", "bump", "gloss", "refl", "roughness", "metalness"})) {
    tokens.pop_back();
  }
  for (size_t i = tokens.size(); i-- > 1;) {
    if (tokens[i].lower == "rgb" && tokens[i - 1].lower == "s") {
      tokens[i].kind = tokens[i - 1].kind = TokenKind::qualifier;
    } else if (is_any_of(tokens[i].lower,
                         {"map", "tex", "texture", "raw", "srgb", "linear", "acescg", "utility"})) {
      tokens[i].kind = TokenKind::qualifier;
    } else if (tokens[i].kind == TokenKind::text) {
      break;
    }
  }
}

void append_tokens(MaterialName& name, std::string_view stem, const Tokens& tokens, size_t begin,
                   size_t end) {
  for (size_t i = begin; i < end; ++i) {
    const Token& token = tokens[i];
    if (token.kind == TokenKind::qualifier) continue;
    if (!name.key.empty() && is_digit(name.key.back()) && is_digit(token.lower[0])) name.key += '_';
    name.key += token.lower;
    const size_t from = i > 0 && !name.text.empty() ? tokens[i - 1].end : token.begin;
    name.text += stem.substr(from, token.end - from);
  }
}

// NameReading::space, if tokens `begin` to `end` are the role's word.
std::string space_beside(const Tokens& tokens, size_t begin, size_t end) {
  const auto at = [&](size_t i) { return i < tokens.size() ? tokens[i].lower : std::string(); };
  for (const std::string& word :
       {at(begin - 2) + at(begin - 1), at(end) + at(end + 1), at(begin - 1), at(end)}) {
    if (is_any_of(word, {"worldspace", "objectspace", "modelspace"})) return word;
  }
  for (const std::string& word : {at(begin - 1), at(end)}) {
    // Modelling programs call many things just Object.
    if (is_any_of(word, {"world", "ws", "os"}) || (word == "object" && word != at(0))) return word;
  }
  return "";
}

// Adds the readings in which tokens `begin` to `end` are the role's word.
void add_readings(const Tokens& tokens, size_t begin, size_t end, bool weak, MapName& name) {
  std::string word;
  bool one_word = true;
  for (size_t i = begin; i < end; ++i) {
    word += name.stem.substr(tokens[i].begin, tokens[i].end - tokens[i].begin);
    one_word = one_word && (i == begin || joined(tokens, i));
  }
  if (word.size() <= 3 && (weak || !one_word)) return;
  if (word.size() == 1 && (begin == 0 || joined(tokens, begin) || joined(tokens, end))) return;
  const std::optional<RoleWord> found = find_role_word(word);
  if (!found) return;

  NameReading reading{{}, *found, tokens[begin].begin, tokens[end - 1].end, "", "", weak};
  if (found->roles[0] == Role::normal) reading.space = space_beside(tokens, begin, end);
  append_tokens(reading.material, name.stem, tokens, 0, begin);
  NameReading with_ending = reading;
  append_tokens(with_ending.material, name.stem, tokens, end, tokens.size());
  name.readings.push_back(with_ending);
  if (with_ending.material.key == reading.material.key || (weak && begin == 0)) return;
  reading.variant = with_ending.material.key.substr(reading.material.key.size());
  name.readings.push_back(reading);
}

void add_readings_ending_at(const Tokens& tokens, size_t end, bool weak, MapName& name) {
  for (size_t begin = 0; begin < end; ++begin) {
    if (tokens[end - 1].end - tokens[begin].begin <= kLongestWord)
      add_readings(tokens, begin, end, weak, name);
  }
}

void find_readings(const Tokens& tokens, MapName& name) {
  size_t end = tokens.size();
  for (bool last = false; end > 0 && !last; --end) {
    last = tokens[end - 1].kind == TokenKind::text;
    add_readings_ending_at(tokens, end, false, name);
  }
  // Materials are often called Something_Metal, so Metal_Roughness is seldom a packed map.
  std::stable_partition(name.readings.begin(), name.readings.end(), [&](const NameReading& reading) {
    const std::string word = lower_case(name.word_of(reading));
    return !word.starts_with("metal") || word.size() == 5 || !is_separator(word[5]);
  });
  for (; end > 0 && name.readings.empty() && !name.preview; --end)
    add_readings_ending_at(tokens, end, true, name);
}

void find_data_word(const Tokens& tokens, MapName& name) {
  size_t end = tokens.size();
  while (end > 0 && tokens[end - 1].kind != TokenKind::text) --end;
  if (end == 0 || !is_data_word(tokens[end - 1].lower)) return;
  MaterialName material;
  append_tokens(material, name.stem, tokens, 0, end - 1);
  name.data_of = material.key;
}

bool may_name_a_preview(const Tokens& tokens) {
  // 3dtextures.me calls its previews Material_1234. Blender's Material.001 is none.
  if (tokens.size() == 2 && tokens[0].lower == "material" && number_in(tokens[1]) >= 100) return true;
  const auto last_text = std::find_if(tokens.rbegin(), tokens.rend(),
                                      [](const Token& token) { return token.kind == TokenKind::text; });
  return last_text != tokens.rend() &&
         is_any_of(last_text->lower, {"sphere", "cube", "flat", "render", "popup"});
}

bool names_a_preview(const Tokens& tokens) {
  return std::any_of(tokens.begin(), tokens.end(), [](const Token& token) {
    return is_any_of(token.lower, {"preview", "thumb", "thumbnail", "screenshot"});
  });
}

}  // namespace

MapName parse_map_name(std::string_view stem) {
  MapName name;
  name.stem = stem;
  Tokens tokens = tokenise(stem.substr(0, kLongestStem));
  name.plain_preview = names_a_preview(tokens);
  name.preview = name.plain_preview || may_name_a_preview(tokens);
  mark_pairs(tokens, name);
  mark_words(tokens, name);
  append_tokens(name.literal, stem, tokens, 0, tokens.size());
  mark_endings(tokens);
  find_data_word(tokens, name);
  append_tokens(name.whole, stem, tokens, 0, tokens.size());
  find_readings(tokens, name);
  return name;
}

std::string name_without_mip(std::string_view stem) {
  std::string name = lower_case(stem);
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  if (digits == name.size() || !name.substr(0, digits).ends_with("mip")) return name;
  name.erase(digits - 3);
  return name.erase(name.find_last_not_of("._- ") + 1);
}

std::string replace_role_word(std::string_view stem, std::string_view word) {
  MapName name = parse_map_name(stem);
  if (name.readings.empty()) return name.stem;
  const NameReading& reading = name.readings.front();
  return name.stem.replace(reading.begin, reading.end - reading.begin, word);
}

}  // namespace weft
