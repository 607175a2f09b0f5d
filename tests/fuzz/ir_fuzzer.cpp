// The input is source in the IR's dialect. It is printed, in a language that its length picks, or refused.
#include <cstdint>
#include <cstdlib>

#include "codegen/ir/parse.h"
#include "codegen/ir/verify.h"
#include "codegen/targets/target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace codegen = weft::codegen;
  codegen::ir::Module module;
  try {
    parse(module, std::string(data, data + size));
    verify(module);
    const codegen::Printed printed =
        print(module, codegen::languages()[size % codegen::languages().size()].target, "p", "");
    if (printed.stand_alone.text.find(printed.header.text) == std::string::npos) std::abort();
  } catch (const codegen::ir::Error& error) {
    if (error.what()[0] == '\0') std::abort();
  }
  return 0;
}
