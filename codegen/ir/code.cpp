#include "codegen/ir/code.h"

#include "formats/container/bytes.h"

namespace weft::codegen {

void Code::add_line(const std::string& line) {
  if (!line.starts_with('#') && !line.empty()) text_.append(2 * depth_, ' ');
  text_ += line + '\n';
}

void Code::close(std::string_view after) {
  --depth_;
  line("}}{}", after);
  if (depth_ == 0) line("");
}

void Code::table(std::string_view name, std::span<const uint8_t> bytes) {
  constexpr size_t kLineBytes = 32;
  open("TABLE uint {}[{}] =", name, bytes.size() / 4);
  for (size_t start = 0; start < bytes.size(); start += kLineBytes) {
    std::string words;
    for (size_t at = start; at < std::min(start + kLineBytes, bytes.size()); at += 4)
      words += word_literal(container::load<uint32_t>(&bytes[at])) + ", ";
    words.resize(words.size() - (start + kLineBytes >= bytes.size() ? 2 : 1));
    add_line(words);
  }
  close(";");
}

std::string word_literal(uint32_t word) {
  return word < 10 ? fmt::format("{}u", word) : fmt::format("0x{:08x}u", word);
}

}  // namespace weft::codegen
