// The stand-alone loader that generated host code carries.
#include <cstdlib>

#include "codegen/runtime/loader.h"
#include "tests/support/checksums.h"
#include "weft/decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint8_t> file(data, data + size);
  weft::test::repair_checksums(file);
  weft_device::BufferSource source{};
  const weft_device::BufferOptions options{1U << size % weft_device::kLayouts, 0};
  if (read_source(file.data(), size, source) == nullptr) {
    const weft_device::BufferWriter plan(source, options, nullptr);
    std::vector<uint8_t> buffer(plan.problem == nullptr ? plan.size : 0);
    if (!buffer.empty() && weft_device::BufferWriter(source, options, buffer.data()).size == buffer.size())
      return 0;
  }
  // It may refuse only what the decoder refuses.
  weft_material* material = nullptr;
  if (weft_open(file.data(), size, WEFT_TARGET_SCALAR, &material, nullptr) == WEFT_OK) std::abort();
  return 0;
}
