// Mode 3: the GPU holds only the .weft data, and the fragment shader decodes it.
#include "modes/mode.h"

namespace viewer {
namespace {

class DecodedMode : public Mode {
 public:
  explicit DecodedMode(Context& context) : context_(context), materials_(context.upload_files(memory)) {}

  // Most materials have one file, and so one shape.
  std::string reader(const Material& material) override {
    std::set<std::string> shapes;
    for (const Slot& slot : material.slots) {
      if (slot.file >= 0) shapes.insert(context_.compiler.generate(context_.scene.files[slot.file].path));
    }
    std::string text;
    std::string calls;
    for (const std::string& shape : shapes) {
      text += "#define " + shape + "_BINDING 2\n";
      // The other modes are trilinear, so that the pictures can be compared. The default is 16.
      text += "#define " + shape + "_MAX_ANISOTROPY 1.0\n";
      text += include_line(shape + ".glsl");
      text += "#define WEFT(name) " + shape + "_##name\n";
      text += include_line("decode_shape.glsl") + "#undef WEFT\n";
      calls += " " + shape + "_read_file(slot, at, values);";
    }
    return text + "#define READ_FILE(slot, at, values)" + calls + "\n" + include_line("decode.glsl");
  }

  [[nodiscard]] Descriptors descriptors(const Material&) const override { return {materials_.storage()}; }

 private:
  Context& context_;
  Buffer materials_;
};

}  // namespace

std::unique_ptr<Mode> decoded_mode(Context& context) { return std::make_unique<DecodedMode>(context); }

}  // namespace viewer
