// RapidJSON reads the text, as it knows comments and trailing commas. The tree is nlohmann's, which finds
// keys quickly and is what Weft writes with.
#include "formats/json/json_text.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "formats/limits.h"
#include "formats/text.h"

namespace weft {
namespace {

// A handler for RapidJSON's events.
class JsonTreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTreeBuilder> {
 public:
  explicit JsonTreeBuilder(nlohmann::json& root) : next_(&root) {}

  // Why the parser was stopped.
  [[nodiscard]] const std::string& objection() const { return objection_; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how RapidJSON overrides.
  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool String(const char* text, size_t size, bool /*copy*/) { return add(std::string(text, size)); }
  // RapidJSON does not round every number correctly, and a model that is written back must keep them.
  bool RawNumber(const char* text, size_t size, bool /*copy*/) {
    nlohmann::json number = nlohmann::json::parse(text, text + size, nullptr, false);
    return number.is_discarded() ? stop("a number is too large") : add(std::move(number));
  }
  bool Key(const char* text, size_t size, bool /*copy*/) {
    const std::string key(text, size);
    const auto [member, added] = open_.back()->emplace(key, nullptr);
    next_ = &*member;
    return added || is_json_remark(key) ||
           stop(fmt::format("the key \"{:.60}\" is given twice; remove one", key));
  }
  bool StartObject() { return open(nlohmann::json::object()); }
  bool StartArray() { return open(nlohmann::json::array()); }
  bool EndObject(size_t /*members*/) { return close(); }
  bool EndArray(size_t /*items*/) { return close(); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  bool add(nlohmann::json value) {
    if (!open_.empty() && ++values_ > kMaxJsonValues)
      return stop(fmt::format("has more than the limit of {} values", kMaxJsonValues));
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(nlohmann::json container) {
    if (open_.size() == kMaxJsonDepth)
      return stop(fmt::format("nests deeper than the limit of {}", kMaxJsonDepth));
    if (!add(std::move(container))) return false;
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  bool stop(std::string objection) {
    objection_ = std::move(objection);
    return false;
  }

  std::vector<nlohmann::json*> open_;
  nlohmann::json* next_;
  size_t values_ = 0;
  std::string objection_;
};

// `rest` is the text from where the parser stopped.
std::string syntax_fault(rapidjson::ParseErrorCode code, std::string_view rest) {
  if (rest.empty()) return "It ends too soon.";
  const bool in_escape = code == rapidjson::kParseErrorStringEscapeInvalid ||
                         code == rapidjson::kParseErrorStringUnicodeEscapeInvalidHex;
  if (in_escape && rest[0] != '\\') return "A string holds a line break or a tab, or is not closed.";
  const std::string fault = rapidjson::GetParseError_En(code);
  if (in_escape) return fault + " In a path, write / or \\\\";
  const bool typographic = rest[0] == '\'' || rest[0] == '\xe2' || rest[0] == '\xc2';
  if (typographic) return fault + " Use straight double quotes and plain spaces.";
  const auto end =
      std::find_if(rest.begin(), rest.end(), [](unsigned char c) { return c <= ' ' || c > '~'; });
  return end == rest.begin() ? fault
                             : fmt::format("{} Found {:.20}", fault, std::string_view(rest.begin(), end));
}

}  // namespace

bool is_json_remark(std::string_view key) {
  return key == "comment" || key.starts_with('$') || key.starts_with('_') || key.starts_with("//");
}

nlohmann::json parse_json_text(FileBytes bytes, std::string_view file, Notes& notes) {
  const std::string text = decode_text(bytes, file, notes);
  // The parser overwrites this copy. The ending closes a last comment that was left open.
  std::string scratch = text + " // */";
  rapidjson::InsituStringStream stream(scratch.data());
  nlohmann::json root;
  JsonTreeBuilder builder(root);
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseCommentsFlag |
                              rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  if (!result.IsError()) return root;
  if (result.Code() == rapidjson::kParseErrorDocumentEmpty)
    refuse(file, "is empty or not text; expected a JSON object");

  const std::string_view before = std::string_view(text).substr(0, result.Offset());
  const std::string cause =
      result.Code() == rapidjson::kParseErrorTermination
          ? builder.objection()
          : "is not valid JSON: " + syntax_fault(result.Code(), std::string_view(text).substr(before.size()));
  refuse(file, fmt::format("line {}, column {}: {}", 1 + std::count(before.begin(), before.end(), '\n'),
                           before.size() - (before.rfind('\n') + 1) + 1, cause));
}

}  // namespace weft
