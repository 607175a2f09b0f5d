#include "codegen/ir/code.h"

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

}  // namespace weft::codegen
