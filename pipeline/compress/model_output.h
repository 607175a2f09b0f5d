#pragma once

#include <filesystem>
#include <vector>

#include "formats/gltf/writer.h"
#include "import/input.h"
#include "platform/outputs.h"

namespace weft {

// Stages the input's model at `out`, a .gltf or .glb, with an extension that points at `weft_files`:
// one for each of the input's materials. They need not exist yet, so this can run before training.
void stage_model(const Input& input, const std::vector<std::filesystem::path>& weft_files,
                 const std::filesystem::path& out, Originals originals, Outputs& outputs);

}  // namespace weft
