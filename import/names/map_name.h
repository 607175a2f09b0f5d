// What one file's name says about it. A name can be read in several ways ("Rusty_Metal" is a
// material, or Rusty's metalness), and name_groups.h chooses by looking at its neighbours.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/names/role_words.h"

namespace weft {

struct MaterialName {
  std::string text;
  std::string key;  // Equal for names that differ only in case, separators, resolution or format.
};

struct NameReading {
  enum class Basis {
    word,
    pattern,  // One of weft.json's.
    no_word,  // An image whose name has no role is taken for a colour map.
  };

  // As against a word such as "world" or "os", which may mean something else.
  [[nodiscard]] bool states_space() const { return space.ends_with("space"); }

  MaterialName material;
  RoleWord word;
  size_t begin = 0;  // Where the role's word is in the stem.
  size_t end = 0;
  std::string variant;  // What follows it and is more than a qualifier, such as the 2 of "col_2".
  std::string space;    // A word beside it for normals that are not in tangent space, such as "worldspace".
  bool weak = false;    // The word is not at the end of the name.
  Basis basis = Basis::word;
  std::optional<bool> srgb{};  // If a pattern says.
};

struct MapName {
  std::string stem;
  std::vector<NameReading> readings;   // The likeliest first.
  MaterialName whole;                  // The name read as a material's alone.
  MaterialName literal;                // The same, with any ending such as "texture".
  std::optional<std::string> data_of;  // A material's key, if a word such as "thickness" follows it.
  std::string resolution;              // Such as "2k".
  int tile = 0;                        // UDIM.
  bool tile_certain = false;           // If not, the number may be a size or part of the name.
  int mip = 0;
  int lod = 0;
  bool preview = false;  // It may be one: it has a word such as "sphere", or is plainly one.
  bool plain_preview = false;

  [[nodiscard]] std::string word_of(const NameReading& reading) const {
    return stem.substr(reading.begin, reading.end - reading.begin);
  }
};

[[nodiscard]] MapName parse_map_name(std::string_view stem);

// In lower case, and without an ending such as ".mip2".
[[nodiscard]] std::string name_without_mip(std::string_view stem);

// `stem` with the word for its role replaced, if it has one.
[[nodiscard]] std::string replace_role_word(std::string_view stem, std::string_view word);

}  // namespace weft
