#include "formats/text.h"

#include <fmt/core.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

#include <utility>

namespace weft {
namespace {

// An output stream for RapidJSON.
struct Utf8Text {
  using Ch = char;
  void Put(char c) { text += c; }

  std::string text;
};

// iconv refuses the five bytes that Windows reads as control characters.
std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view kFrom128 = u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  Utf8Text out;
  for (const unsigned char c : bytes)
    rapidjson::UTF8<>::Encode(out, c >= 128 && c < 160 ? kFrom128[c - 128] : c);
  return std::move(out.text);
}

std::string to_utf8(std::string_view bytes, std::string_view file, Notes& notes) {
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> in(memory);
  const bool narrow = in.GetType() == rapidjson::kUTF8;
  Utf8Text out;
  while (in.Peek() != 0) {
    if (narrow ? rapidjson::UTF8<>::Validate(in, out) : Transcoder::Transcode(in, out)) continue;
    if (!narrow) refuse(file, "is damaged UTF-16 or UTF-32 text; save it again as UTF-8");
    notes.guess(NoteCode::text_encoding, file, "is not UTF-8, and is read as Windows-1252; save it as UTF-8");
    return from_windows_1252(bytes.substr(0, bytes.find('\0')));
  }
  return std::move(out.text);
}

// Tools that join or convert files can leave a second byte-order mark, or DOS's mark for the end.
std::string_view without_marks(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.substr(0, text.find_last_not_of('\x1a') + 1);
}

}  // namespace

std::string decode_text(FileBytes bytes, std::string_view file, Notes& notes) {
  return std::string(without_marks(to_utf8(as_text(bytes), file, notes)));
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

std::string place_in_file(std::string_view file, size_t line) {
  return fmt::format("{}: line {}", file, line);
}

}  // namespace weft
