#include "formats/image/fallback_reader.h"

#include "platform/processes.h"
#include "platform/shared_library.h"

namespace weft {
namespace {

struct Module {
  const ImageCodec* codec = nullptr;
  std::string error;
};

Module open_module() {
  const std::filesystem::path file = os::executable_path().parent_path() / "weft_openimageio.so";
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored))
    return {nullptr, "this build lacks it (no " + file.string() + ")"};
  os::SharedLibrary::Failure failure{"it is not Weft's module"};
  const std::optional<os::SharedLibrary> module = os::SharedLibrary::open(file, failure);
  void* function = module ? module->symbol("weft_openimageio_codec") : nullptr;
  if (function == nullptr) return {nullptr, "it did not load (" + failure.reason + ")"};
  return {reinterpret_cast<const ImageCodec* (*)()>(function)(), ""};
}

}  // namespace

const ImageCodec* openimageio_reader(std::string& error) {
  static const Module opened = open_module();
  error = opened.error;
  return opened.codec;
}

}  // namespace weft
