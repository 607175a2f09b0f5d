#include "formats/json/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <vector>

#include "formats/limits.h"

namespace weft {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& text, uint32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr uint32_t kLead[] = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[more] | code >> (6 * more));
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string from_utf16(Bytes bytes, bool little, std::string_view file) {
  if (bytes.size() % 2 != 0)
    refuse(file, "is UTF-16 text that ends inside a character; save it again as UTF-8");
  const auto unit = [&](size_t i) { return (little ? little_endian : big_endian)(bytes.subspan(i, 2)); };
  std::string text;
  for (size_t i = 0; i < bytes.size(); i += 2) {
    uint32_t code = unit(i);
    if (code >> 10 == 0xD800 >> 10 && i + 2 < bytes.size() && unit(i + 2) >> 10 == 0xDC00 >> 10) {
      i += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(i) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

bool looks_like_utf8(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    if ((ones == 1) != (owed > 0) || ones > 4) return false;
    owed = ones > 1 ? ones - 1 : std::max(owed - 1, 0);
  }
  return true;
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view kFrom128 = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  std::string text;
  for (const char c : bytes) {
    const uint32_t code = static_cast<unsigned char>(c);
    append_utf8(text, code >= 128 && code < 160 ? kFrom128[code - 128] : code);
  }
  return text;
}

std::string to_utf8(Bytes bytes, std::string_view file, Notes& notes) {
  const std::string_view raw = as_text(bytes);
  if (raw.starts_with("\xff\xfe\0\0"sv) || raw.starts_with("\0\0"sv) || raw.starts_with("{\0\0\0"sv)) {
    refuse(file, "is UTF-32 or not text; save it as UTF-8");
  }
  // JSON starts with an ASCII character, so UTF-16 shows even without a byte-order mark.
  if (raw.starts_with("\xff\xfe") || raw.find('\0') == 1) return from_utf16(bytes, true, file);
  if (raw.starts_with("\xfe\xff") || raw.starts_with('\0')) return from_utf16(bytes, false, file);
  if (looks_like_utf8(raw)) return std::string(raw);
  notes.guess(file, "is not UTF-8, and is read as Windows-1252; save it as UTF-8");
  return from_windows_1252(raw);
}

class Cleaner {
 public:
  Cleaner(std::string& text, std::string_view file) : text_(text), file_(file) {}

  void run() {
    for (size_t i = 0; i < text_.size();) {
      const std::string_view rest = std::string_view(text_).substr(i);
      if (rest.starts_with("//") || rest.starts_with("/*")) {
        i = blank_comment(i);
      } else if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || rest[0] == '\n') {
        ++i;
      } else {
        const size_t end = rest[0] == '"' ? end_of_string(i) : i + 1;
        see_token(i);
        previous_ = std::string_view(text_).substr(i, end - i);
        i = end;
      }
    }
    if (previous_.empty()) refuse(file_, "is empty; expected a JSON object");
  }

 private:
  size_t blank_comment(size_t begin) {
    const std::string_view closer = text_[begin + 1] == '/' ? "\n" : "*/";
    const size_t found = text_.find(closer, begin + 2);
    const size_t end = found == std::string::npos ? text_.size() : found + closer.size();
    std::replace_if(
        &text_[begin], &text_[end], [](char c) { return c != '\n'; }, ' ');
    return end;
  }

  [[nodiscard]] size_t end_of_string(size_t begin) const {
    size_t i = begin + 1;
    while (i < text_.size() && text_[i] != '"') i += text_[i] == '\\' ? 2 : 1;
    return std::min(i + 1, text_.size());
  }

  void see_token(size_t at) {
    const char c = text_[at];
    if (c == '{' || c == '[') open_keys_.emplace_back();
    if ((c == '}' || c == ']') && !open_keys_.empty()) open_keys_.pop_back();
    if ((c == '}' || c == ']') && previous_ == ",") text_[previous_.data() - text_.data()] = ' ';
    if (c == ':' && !open_keys_.empty() && previous_.starts_with('"') && !is_comment_key(previous_) &&
        !open_keys_.back().insert(previous_).second) {
      fail(at, fmt::format("the key {} is given twice; remove one", previous_.substr(0, 60)));
    }
    if (c == '\xe2' || c == '\xc2' || c == '\'') fail(at, "expected straight double quotes and plain spaces");
    if (open_keys_.size() > kMaxJsonDepth)
      fail(at, fmt::format("nests deeper than the limit of {}", kMaxJsonDepth));
    if ((c == ',' || c == '{' || c == '[') && ++values_ > kMaxJsonValues) {
      fail(at, fmt::format("has more than the limit of {} values", kMaxJsonValues));
    }
  }

  static bool is_comment_key(std::string_view key) {
    return key.starts_with("\"//") || key.starts_with("\"_");
  }

  [[noreturn]] void fail(size_t at, std::string_view cause) const {
    refuse(file_, fmt::format("line {}: {}", 1 + std::count(&text_[0], &text_[at], '\n'), cause));
  }

  std::string& text_;
  std::string_view file_;
  std::string_view previous_;
  std::vector<std::set<std::string_view>> open_keys_;
  size_t values_ = 0;
};

}  // namespace

std::string clean_json_text(Bytes bytes, std::string_view file, Notes& notes) {
  std::string text = to_utf8(bytes, file, notes);
  // Tools that join or convert files can leave more than one byte-order mark.
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  size_t start = 0;
  while (text.compare(start, kMark.size(), kMark) == 0) start += kMark.size();
  text.erase(text.find_last_not_of("\0\x1a"sv) + 1).erase(0, start);
  Cleaner(text, file).run();
  return text;
}

}  // namespace weft
