#include <stdexcept>

#include "codegen/graph/split/split.h"
#include "codegen/onnx/import.h"
#include "formats/onnx/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto zeros = [](const std::string& /*location*/, uint64_t /*offset*/, uint64_t bytes) {
    return std::vector<std::byte>(bytes);
  };
  try {
    const weft::onnx::Model model =
        weft::onnx::read_model(std::as_bytes(std::span(data, size)), 1 << 16, zeros);
    static_cast<void>(weft::codegen::split::split_into_kernels(weft::codegen::import_model(model)));
  } catch (const weft::codegen::GraphError&) {
    // A refusal is a right answer.
  } catch (const std::runtime_error&) {
    // So is the reader's.
  }
  return 0;
}
