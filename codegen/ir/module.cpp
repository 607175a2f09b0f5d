#include "codegen/ir/module.h"

#include <bit>

#include "codegen/ir/tokens.h"

namespace weft::codegen::ir {

Spelling spelling_of(std::string_view text, int operands) {
  Spelling spelling;
  size_t done = 0;
  for (size_t at = 0; (at = text.find_first_of("${", at)) != std::string_view::npos;) {
    Spelling::Piece piece;
    size_t end = at + 1;
    if (text.substr(at, 2) == "$$") {
      piece.name = text.substr(at, ++end - at);
    } else if (text[at] == '$') {
      while (end < text.size() && is_name_character(text[end])) ++end;
      piece.name = text.substr(at, end - at);
    } else {
      int number = 0;
      for (; end < text.size() && is_digit(text[end]) && number < operands; ++end)
        number = 10 * number + (text[end] - '0');
      if (end == at + 1 || number >= operands || text.substr(end++, 1) != "}") {
        ++at;
        continue;
      }
      piece.operand = number;
    }
    piece.text = text.substr(done, at - done);
    spelling.pieces.push_back(std::move(piece));
    at = done = end;
  }
  if (done < text.size()) spelling.pieces.push_back({std::string(text.substr(done))});
  return spelling;
}

void Module::add(Declaration declaration) {
  declaration.in_header = in_header;
  declarations.push_back(std::move(declaration));
}

void Module::add_table(const std::string& name, const Type& element, std::vector<uint32_t> words) {
  const Type type = array_type(element, static_cast<int>(words.size() / element.components()));
  add({name, Table{type, std::make_shared<std::vector<uint32_t>>(std::move(words))}});
}

void Module::add_table(const std::string& name, std::span<const float> values) {
  std::vector<uint32_t> words;
  words.reserve(values.size());
  for (const float value : values) words.push_back(std::bit_cast<uint32_t>(value));
  add_table(name, scalar_type(Scalar::f32), std::move(words));
}

void Module::add_native(std::string_view text) {
  add({.name = "", .what = Native{}, .definition = spelling_of(text)});
}

void Module::add_host(std::string_view text) { host.push_back(spelling_of(text)); }

}  // namespace weft::codegen::ir
