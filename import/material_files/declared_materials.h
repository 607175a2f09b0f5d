// What the kinds of material file share: finding their images, and making maps of the uses of those.
#pragma once

#include "import/file_search.h"
#include "import/image_probe.h"
#include "import/names/role_words.h"
#include "import/source.h"

namespace weft {

// One use of an image.
struct DeclaredTexture {
  std::string where;  // For messages.
  std::filesystem::path file;
  std::array<Role, 4> roles{};                           // Of R, G, B and A.
  std::optional<bool> srgb{};                            // If not stated, the role and the format decide.
  NormalConvention convention = NormalConvention::none;  // If the kind of file has one.
  std::array<std::optional<Wrap>, 2> wrap{};
  bool nearest = false;
  std::string placement{};  // Equal for images that are read at the same coordinates.
};

class DeclaredMaterials {
 public:
  DeclaredMaterials(const std::filesystem::path& material_file, const ImageProbe& image_probe,
                    Notes& its_notes)
      : file(material_file), probe(image_probe), notes(its_notes) {}

  // The file that the material file calls `name`. If there is none, the path as written.
  [[nodiscard]] std::filesystem::path find(std::string_view name);
  // `error` is why the material cannot be built, if that is already known.
  void add(const std::string& name, std::vector<DeclaredTexture> textures, const std::string& error);
  [[nodiscard]] std::vector<MaterialSource> finish() && { return std::move(materials_); }

  const std::filesystem::path& file;
  const ImageProbe& probe;
  Notes& notes;

 private:
  [[nodiscard]] std::optional<std::filesystem::path> find_stand_in(const std::filesystem::path& written);
  void add_with_headers(MaterialSource material, const std::vector<DeclaredTexture>& textures);

  FileFinder files_;
  std::vector<MaterialSource> materials_;
};

// What the end of the file's name says that it holds.
[[nodiscard]] std::optional<RoleWord> role_in_name(const std::filesystem::path& file);
// For a use of `file` as `role`. Unless a channel is stated, a packed map's name says which has the role.
[[nodiscard]] std::array<Role, 4> roles_of_use(const std::filesystem::path& file, Role role,
                                               std::optional<int> channel);
// Nothing for an empty name, or one that Weft does not know.
[[nodiscard]] std::optional<bool> is_srgb_space(std::string_view color_space);

// These throw std::runtime_error if the bytes as a whole cannot be read.
void declare_mtl(FileBytes bytes, DeclaredMaterials& materials);
void declare_mtlx(FileBytes bytes, DeclaredMaterials& materials);
void declare_texture_set(FileBytes bytes, DeclaredMaterials& materials);

}  // namespace weft
