#include "import/material_files/material_files.h"

#include "formats/limits.h"
#include "formats/texture_set/texture_set.h"
#include "import/material_files/declared_materials.h"

namespace weft {

namespace fs = std::filesystem;

bool is_material_library(const fs::path& file) {
  return extension_of(file) == "mtl" || extension_of(file) == "mtlx";
}

bool is_texture_set(const fs::path& file) {
  return lower_case(file.filename().string()).ends_with(kTextureSetEnding);
}

std::string texture_set_name(const fs::path& file) {
  const std::string name = file.filename().string();
  return name.substr(0, name.size() - kTextureSetEnding.size());
}

std::vector<MaterialSource> read_material_file(const fs::path& file, const ImageProbe& probe, Notes& notes) {
  notes.consult(file);
  const std::vector<std::byte> bytes = read_whole_file(file, kMaxManifestBytes);
  DeclaredMaterials materials(file, probe, notes);
  if (is_texture_set(file)) {
    declare_texture_set(bytes, materials);
  } else if (extension_of(file) == "mtl") {
    declare_mtl(bytes, materials);
  } else {
    declare_mtlx(bytes, materials);
  }
  return std::move(materials).finish();
}

}  // namespace weft
