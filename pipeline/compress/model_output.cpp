#include "pipeline/compress/model_output.h"

#include <stdexcept>

#include "import/gltf/model.h"
#include "pipeline/output_kinds.h"

namespace weft {

void stage_model(const Input& input, const std::vector<std::filesystem::path>& weft_files,
                 const std::filesystem::path& out, Originals originals, Outputs& outputs) {
  if (!input.is_model()) refuse(out.string(), "can be written only when the input is one glTF model");
  if (weft_files.size() != input.materials.size())
    throw std::invalid_argument("each material needs a Weft file");
  for (const ModelFile& file : write_model(*input.model, input.materials, weft_files, out, originals)) {
    outputs.stage(file.path, file.bytes, file.path == out ? kModelOutput : kModelBufferOutput);
  }
}

}  // namespace weft
