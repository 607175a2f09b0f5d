// The stand-alone loader that generated host code carries.
#include <weft_loader.h>

#include <cstdlib>
#include <vector>

#include "tests/support/checksums.h"
#include "weft/decoder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace carried = weft_loader_2::weft_device;
  std::vector<uint8_t> file(data, data + size);
  weft::test::repair_checksums(file);
  weft_material* material = nullptr;
  const bool opens = weft_open(file.data(), size, WEFT_TARGET_SCALAR, &material, nullptr) == WEFT_OK;
  weft_close(material);
  carried::BufferSource source{};
  std::vector<uint8_t> weights;
  if ((read_source(file.data(), size, source, weights) == nullptr) != opens) std::abort();
  if (!opens) return 0;

  const carried::BufferOptions options{
      1U << size / 16 % carried::kLayouts | (size / 16 % 5 == 0 ? carried::kLatentsInTextures : 0), 0};
  const carried::BufferWriter plan(source, options, nullptr);
  std::vector<uint8_t> buffer(plan.size);
  if (plan.problem != nullptr || carried::BufferWriter(source, options, buffer.data()).size != buffer.size())
    std::abort();
  return 0;
}
