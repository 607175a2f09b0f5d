#include "codegen/old/printer.h"

namespace weft::codegen {
namespace {

bool in_word(char c) {
  return c == '_' || c == '$' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

std::string spell(std::string_view text, const Printer& printer, std::string_view name) {
  std::string spelled;
  bool comment = false;
  while (!text.empty()) {
    const auto length =
        static_cast<size_t>(std::find_if_not(text.begin(), text.end(), in_word) - text.begin());
    const std::string_view word = text.substr(0, std::max<size_t>(1, length));
    comment = word != "\n" && (comment || text.starts_with("//"));
    text.remove_prefix(word.size());
    const auto found = comment ? printer.words.end() : printer.words.find(word);
    const std::string_view result = found != printer.words.end() ? found->second : word;
    if (result.empty() && text.starts_with(' ')) text.remove_prefix(1);
    if (result.starts_with('$')) {
      spelled.append(name).append("_").append(result.substr(1));
    } else {
      spelled += result;
    }
  }
  return spelled;
}

}  // namespace weft::codegen
