// From the paths on a command line to materials in memory. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "import/input_options.h"
#include "import/source.h"

namespace weft {

struct GltfModel;

struct Input {
  [[nodiscard]] bool is_model() const { return model != nullptr; }

  std::vector<MaterialSource> materials;  // At least one.
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> files;  // Every source file that was read or found.
  Notes notes;                               // The warnings, and the decisions that are not warnings.
  std::shared_ptr<const GltfModel> model;    // Set if the whole input is one model.
};

// `inputs` are folders, images, manifests ("-" is standard input), material files and glTF models. Reads only
// the images' headers, unless an option names a role that only the texels can show. A bad image is an error
// here only if no material is left that could be loaded; otherwise load_material() throws for the material
// that has it.
[[nodiscard]] Input resolve_input(const std::vector<std::filesystem::path>& inputs,
                                  const InputOptions& options);

// The first steps of resolve_input(), for a caller that applies options and reads headers itself.
[[nodiscard]] std::vector<MaterialSource> manifest_materials(const std::filesystem::path& file, Notes& notes);
[[nodiscard]] std::vector<MaterialSource> model_materials(GltfModel& model, Notes& notes);
// A warning for --discard-unmapped, about that many materials that have no model.
void note_lack_of_meshes(size_t count, std::string_view example, Notes& notes);
// Which of a pair of normal maps to take.
[[nodiscard]] NormalConvention preferred_normals(const InputOptions& options);
void make_all_names_unique(std::span<MaterialSource> materials);

// Every map at the material's size, with all of its mips, in the conventions that the options ask for.
// The result depends on neither the thread count nor the CPU.
[[nodiscard]] Material load_material(const MaterialSource& source, std::vector<std::string>& warnings);

// Reads one map's texels. An image that cannot be read may have any role.
[[nodiscard]] bool has_role_once_loaded(const MapSource& source, Role role);

// Sets the error of a material whose channels are too many to load. Reads texels only if its headers make
// that likely.
void check_channel_limit(MaterialSource& source);

struct LoadedMaterial {
  Material material;
  MaterialSource settled;  // The source, with all that the texels decided written into it.
  Notes notes;
  std::optional<double> unmapped_share{};  // Of mip 0's texels, if it was to discard those.
};

// load_material(), with an account of how it went.
[[nodiscard]] LoadedMaterial load_and_explain(const MaterialSource& source,
                                              std::vector<std::string>& warnings);

}  // namespace weft
