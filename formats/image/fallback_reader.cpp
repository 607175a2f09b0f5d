#include "formats/image/fallback_reader.h"

#include "platform/os.h"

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
  std::string error;
  void* function = os::load_function(file, "weft_openimageio_codec", error);
  if (function == nullptr) return {nullptr, "it did not load (" + error + ")"};
  return {reinterpret_cast<const ImageCodec* (*)()>(function)(), ""};
}

}  // namespace

const ImageCodec* openimageio_reader(std::string& error) {
  static const Module opened = open_module();
  error = opened.error;
  return opened.codec;
}

}  // namespace weft
