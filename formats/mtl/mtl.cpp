#include "formats/mtl/mtl.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "formats/image/image_reader.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "material/roles.h"

namespace weft {
namespace {

constexpr std::string_view kMtlBlanks = " \t\v\f";

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kMtlBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kMtlBlanks) + 1);
}

// Exporters that follow the system's language write a decimal comma.
std::optional<double> mtl_number(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

class MtlStatement {
 public:
  explicit MtlStatement(std::string_view text) : rest_(without_blanks(text)) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty() || next() == "#"; }
  [[nodiscard]] std::string_view next() const { return rest_.substr(0, rest_.find_first_of(kMtlBlanks)); }
  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = without_blanks(rest_.substr(taken.size()));
    return taken;
  }
  std::string_view take() { return take(next().size()); }

 private:
  std::string_view rest_;
};

class MtlMapReader {
 public:
  MtlMapReader(std::string where, std::string keyword, MtlStatement words) : words_(words) {
    map_.where = std::move(where);
    map_.keyword = std::move(keyword);
  }

  MtlMap read() && {
    read_options();
    if (words_.at_end()) refuse(map_.where, "expected the name of an image");
    read_file_name();
    // The format has them first, but not every exporter does.
    read_options();
    if (!words_.at_end() && !words_.rest().starts_with('#'))
      refuse(map_.where, fmt::format("\"{:.40}\" is not an option of a map", words_.next()));
    map_.placement =
        fmt::format("{} {} {}", fmt::join(offset_, " "), fmt::join(scale_, " "), fmt::join(turbulence_, " "));
    return std::move(map_);
  }

 private:
  using Pair = std::array<double, 2>;

  // A name may have spaces, and start with a dash.
  void read_file_name() {
    const std::string_view text = words_.rest();
    if (const size_t close = text.find('"', 1); text.starts_with('"') && close != std::string_view::npos) {
      map_.file_name = words_.take(close + 1).substr(1, close - 1);
      return;
    }
    for (bool whole = false; !whole && !words_.rest().empty();) {
      const std::string_view word = words_.take();
      whole = has_image_extension(word) && (words_.rest().starts_with('-') || words_.rest().starts_with('#'));
    }
    map_.file_name = without_blanks(
        text.substr(0, words_.rest().empty() ? text.size() : words_.rest().data() - text.data()));
  }

  void read_options() {
    for (MtlStatement before = words_; words_.rest().starts_with('-'); before = words_) {
      if (read_option(lower_case(words_.take()))) continue;
      words_ = before;
      return;
    }
  }

  bool read_option(const std::string& option) {
    Pair unread{};
    if (option == "-o" || option == "-s" || option == "-t") {
      read_numbers(option, 3, option == "-o" ? offset_ : option == "-s" ? scale_ : turbulence_);
    } else if (option == "-mm" || option == "-bm" || option == "-boost" || option == "-texres") {
      read_numbers(option, option == "-mm" ? 2 : 1, unread);
    } else if (option == "-clamp") {
      map_.wrap = read_choice(option, {"off", "on"}) == 1 ? Wrap::clamp : Wrap::repeat;
    } else if (option == "-blendu" || option == "-blendv" || option == "-cc") {
      read_choice(option, {"off", "on"});
    } else if (option == "-imfchan") {
      // Matte is alpha. Luminance and depth are no one channel.
      if (const int channel = read_choice(option, {"r", "g", "b", "m", "l", "z"}); channel < 4)
        map_.channel = channel;
    } else if (option == "-type") {
      map_.environment = !words_.take().empty();
    } else if (option == "-colorspace") {
      map_.color_space = words_.take();
    } else {
      return false;
    }
    return true;
  }

  void read_numbers(std::string_view option, size_t most, Pair& first_two) {
    if (!mtl_number(words_.next()))
      refuse(map_.where, fmt::format("expected a number after {}, not \"{:.40}\"", option, words_.next()));
    for (size_t i = 0; i < most && mtl_number(words_.next()); ++i) {
      const double value = *mtl_number(words_.take());
      if (i < first_two.size()) first_two[i] = value + 0.0;  // The sum turns -0 into 0.
    }
  }

  int read_choice(std::string_view option, std::initializer_list<std::string_view> choices) {
    const std::string word = lower_case(words_.take());
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end())
      refuse(map_.where, fmt::format("expected one of {} after {}, not \"{:.40}\"", fmt::join(choices, ", "),
                                     option, word));
    return static_cast<int>(found - choices.begin());
  }

  MtlStatement words_;
  MtlMap map_;
  Pair offset_{0, 0};
  Pair scale_{1, 1};
  Pair turbulence_{0, 0};
};

// MtlMap::keyword, or empty if the statement names no image.
std::string map_keyword(const std::string& word) {
  if (word.starts_with("map_")) return word == "map_aat" ? "" : word.substr(4);
  return word == "bump" || word == "disp" || word == "decal" || word == "refl" || word == "norm" ? word : "";
}

// Takes a line from `text`, and those that a final backslash joins to it.
std::string take_statement(std::string_view& text, size_t& lines) {
  std::string statement;
  for (bool more = true; more && !text.empty(); ++lines) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = without_blanks(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    // Some exporters write just a folder where there is no image.
    more = line.ends_with(" \\") && !line.starts_with('#');
    statement += line.substr(0, line.size() - (more ? 1 : 0));
  }
  return statement;
}

void add_mtl_map(const std::string& where, const std::string& keyword, const MtlStatement& words,
                 MtlMaterial& material) {
  try {
    material.maps.push_back(MtlMapReader(where, keyword, words).read());
  } catch (const std::runtime_error& error) {
    if (material.error.empty()) material.error = error.what();
  }
}

}  // namespace

std::vector<MtlMaterial> parse_mtl(FileBytes bytes, const std::string& file, Notes& notes) {
  const std::string text = with_plain_line_ends(decode_text(bytes, file, notes));
  // A zero ends the text, so it would hide the rest. In UTF-16 and UTF-32, zero bytes are parts of
  // characters.
  const size_t last = as_text(bytes).find_last_not_of('\0') + 1;
  const bool wide = bytes.size() >= 2 &&
                    (bytes[0] == std::byte{0} || bytes[1] == std::byte{0} || bytes[0] >= std::byte{0xFE});
  if (wide ? text.empty() && bytes.size() > 4 : as_text(bytes).find('\0') < last)
    refuse(place_in_file(file, std::ranges::count(text, '\n') + 1), "is not text; export it again");
  if (without_blanks(text).starts_with('<')) {
    // CryEngine's materials have this extension too.
    notes.warn(NoteCode::ignored_document, file, "skipped: it is XML, and not a Wavefront material library");
    return {};
  }
  std::vector<MtlMaterial> materials;
  size_t first_stray = 0;  // The line of a statement that is in no material.
  size_t lines = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t line = lines + 1;
    const std::string statement = take_statement(rest, lines);
    // Files that were joined keep their byte-order marks.
    MtlStatement words(std::string_view(statement).substr(statement.starts_with("\xef\xbb\xbf") ? 3 : 0));
    const std::string word = lower_case(words.take());
    if (word.empty() || word.starts_with('#')) continue;
    if (std::ranges::any_of(word, [](unsigned char c) { return c < ' ' || c > '~'; })) {
      // It may be a newmtl, and then the maps after it would go to the wrong material.
      refuse(place_in_file(file, line),
             "its first word has a character that is not plain ASCII, such as a no-break space");
    }
    if (word == "newmtl") {
      if (materials.size() == kMaxInputFiles)
        refuse(place_in_file(file, line),
               fmt::format("takes it past the limit of {} materials; split it up", kMaxInputFiles));
      materials.emplace_back().name = without_blanks(words.rest().substr(0, words.rest().find(" # ")));
      materials.back().from_blender = text.starts_with("# Blender");
    } else if (const std::string keyword = map_keyword(word); !keyword.empty()) {
      const std::string where = place_in_file(file, line);
      if (materials.empty())
        materials.emplace_back().error = where + ": expected newmtl before the first map";
      add_mtl_map(where, keyword, words, materials.back());
    } else if (first_stray == 0) {
      first_stray = line;
    }
  }
  if (materials.empty() && first_stray != 0)
    refuse(place_in_file(file, first_stray), "expected newmtl; this is not a Wavefront material library");
  return materials;
}

}  // namespace weft
