#include "import/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/limits.h"
#include "import/file_search.h"
#include "import/gltf/mapping.h"
#include "import/gltf/model.h"
#include "import/manifest/manifest.h"
#include "import/map_selection.h"
#include "import/material_files/material_files.h"
#include "import/names/folder.h"
#include "import/names/named_material.h"
#include "import/one_material.h"
#include "import/source_headers.h"
#include "material/roles.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

bool is_manifest(const fs::path& file) {
  using namespace std::string_view_literals;
  if (has_image_extension(file)) return false;
  if (extension_of(file) == "json") return true;
  const uint64_t size = checked_file_size(file, kMaxImageFileBytes);
  const std::vector<std::byte> start = read_file_range(file, {0, std::min<uint64_t>(size, 64)});
  const size_t first = as_text(start).find_first_not_of(" \t\r\n\0\xef\xbb\xbf\xfe\xff"sv);
  return first != std::string_view::npos && as_text(start)[first] == '{';
}

[[noreturn]] void refuse_selector(const SelectorUse& use, const MaterialSource& example) {
  std::set<std::string> choices;
  for (const MapSource& source : example.maps) choices.insert(source.map.name);
  refuse(use.option, fmt::format("no map has the name or role \"{}\"; the maps of {} are {}", use.selector,
                                 example.name, fmt::join(choices, ", ")));
}

bool name_at_most_one_material(const std::vector<fs::path>& images) {
  const auto has_word = [](const NamedFile& file) {
    return file.reading && file.reading->basis != NameReading::Basis::no_word;
  };
  Notes repeated;
  return std::ranges::count_if(group_by_name(images, "", false, repeated), [&](const FileGroup& group) {
           return std::ranges::any_of(group.files, has_word);
         }) <= 1;
}

class Resolver {
 public:
  Resolver(const InputOptions& options, bool as_one) : options_(options), as_one_(as_one) {}

  void add(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      add_folder(path);
    } else if (is_udim_pattern(path)) {
      for (const auto& tile : find_udim_tiles(path, input_.notes)) loose_images_.push_back(tile.second);
    } else if (path == "-" || path == "/dev/stdin") {
      add_piped_manifest();
    } else if (has_model_extension(path)) {
      if (!add_model(path))
        refuse(path.string(), "no material of this model has a texture, so there is nothing to compress");
    } else if (is_material_library(path) || is_texture_set(path)) {
      add_material_file(path);
    } else if (is_manifest(path)) {
      input_.files.push_back(path);
      add_materials(manifest_materials(path, input_.notes));
    } else if (std::find(loose_images_.begin(), loose_images_.end(), path) == loose_images_.end()) {
      loose_images_.push_back(path);
    }
  }

  Input finish() && {
    if (!loose_images_.empty()) add_loose_images();
    if (input_.materials.empty())
      refuse(input_.files.front().string(),
             "none of its materials has a texture, so there is nothing to compress");
    if (input_.materials.size() != model_materials_) input_.model.reset();
    make_all_names_unique(input_.materials);
    if (options_.discard_unmapped) check_for_meshes();
    for (MaterialSource& material : input_.materials) apply_options(options_, material, input_.notes);
    for (MaterialSource& material : input_.materials) read_headers(material, probe_image, input_.notes);
    const auto is_bad = [](const MaterialSource& material) { return !material.error.empty(); };
    if (std::all_of(input_.materials.begin(), input_.materials.end(), is_bad)) {
      throw std::runtime_error(input_.materials.front().error);
    }
    for (const SelectorUse& use : select_maps(options_, input_.materials, has_role_once_loaded)) {
      if (!use.found) refuse_selector(use, input_.materials.front());
    }
    input_.notes.report(options_.strict, input_.warnings);
    return std::move(input_);
  }

 private:
  void check_for_meshes() {
    std::vector<std::string> names;
    for (const MaterialSource& material : input_.materials) {
      if (!material.discard_unmapped) names.push_back(material.name);
    }
    if (names.empty()) return;
    if (names.size() == input_.materials.size()) {
      refuse("--discard-unmapped",
             fmt::format("needs meshes, and {} is not from a glTF model; give the model as the input",
                         names.front()));
    }
    note_lack_of_meshes(names.size(), names.front(), input_.notes);
  }

  void add_folder(const fs::path& folder) {
    const FolderContents contents = scan_folder(folder, input_.notes);
    add_files(contents.others);
    add_files(contents.models);
    // A model says what its images are, which their names only suggest.
    if (contents.models.size() == 1 && add_model(contents.models.front()))
      return note_unused_images(contents);
    if (contents.images.empty() && contents.models.size() > 1) {
      for (const fs::path& model : contents.models) add(model);
      return;
    }
    for (const fs::path& model : contents.models) {
      input_.notes.warn(
          NoteCode::ignored_document, model.string(),
          "skipped: the images beside it are read by their names; give it as the input to use it");
    }
    if (contents.images.empty()) {
      refuse(folder.string(),
             "holds no images; give a folder of maps, image files, a manifest or a glTF model");
    }
    const size_t before = input_.materials.size();
    for (const std::vector<fs::path>& images : contents.images)
      add_images(images, as_one_ && name_at_most_one_material(images));
    // Downloads of one material come with such a file, which adds nothing to their names.
    const auto described = std::ranges::find_if(contents.others, [](const fs::path& file) {
      return is_material_library(file) || is_texture_set(file);
    });
    if (described != contents.others.end() && input_.materials.size() > before + 1) {
      input_.notes.warn(
          NoteCode::ignored_document, described->string(),
          "skipped: the images are read by their names; give it as the input to use it, or use weft batch");
    }
  }

  // A shell's * brings in the clutter too.
  void add_loose_images() {
    const bool any_images = std::any_of(loose_images_.begin(), loose_images_.end(), has_image_extension);
    std::vector<fs::path> images;
    for (const fs::path& file : loose_images_) {
      if (any_images && file.has_extension() && !has_image_extension(file)) {
        input_.notes.skip(file, "its extension is not that of a supported image", Note::Kind::guess,
                          NoteCode::unsupported_image);
        input_.files.push_back(file);
      } else {
        images.push_back(file);
      }
    }
    add_named_images(images);
  }

  void note_unused_images(const FolderContents& contents) {
    std::set<fs::path> used;
    for (const fs::path& file : input_.files) used.insert(fs::absolute(file).lexically_normal());
    for (const std::vector<fs::path>& images : contents.images) {
      for (const fs::path& image : images) {
        if (used.contains(fs::absolute(image).lexically_normal())) continue;
        input_.notes.skip(
            image, "the model in its folder does not use it; give the images as inputs to ignore the model",
            Note::Kind::warning, NoteCode::unused_image);
      }
      add_files(images);
    }
  }

  // Returns whether the model has any textures.
  bool add_model(const fs::path& file) {
    const auto model = std::make_shared<GltfModel>(read_model(file, input_.notes));
    std::vector<MaterialSource> sets = model_materials(*model, input_.notes);
    MappingReader mappings(*model);
    for (size_t set = 0; options_.discard_unmapped && set < sets.size(); ++set)
      mappings.discard_unmapped(set, sets[set], input_.notes);
    input_.files.push_back(file);
    add_files(referenced_files(*model));
    input_.model = model;
    model_materials_ = sets.size();
    add_materials(std::move(sets));
    return model_materials_ > 0;
  }

  void add_material_file(const fs::path& file) {
    input_.files.push_back(file);
    add_materials(read_material_file(file, {}, input_.notes));
  }

  void add_piped_manifest() {
    const std::vector<MaterialSource> written = describe_manifest(
        read_standard_input(kMaxManifestBytes), "standard input", folder_name(""), input_.notes);
    add_materials(find_manifest_images(written, "", input_.notes));
  }

  void add_materials(std::vector<MaterialSource> materials) {
    for (MaterialSource& material : materials) {
      for (const MapSource& source : material.maps) {
        for (const LevelSource& level : source.levels) {
          input_.files.push_back(level.image.file);
          input_.notes.consult(level.image.file);
          if (level.image.model_image) input_.files.push_back(level.image.model);
        }
      }
      input_.materials.push_back(std::move(material));
    }
  }

  // Files from several folders may make one material, but the same name twice means one in each.
  void add_named_images(const std::vector<fs::path>& images) {
    std::map<fs::path, std::vector<fs::path>> by_folder;
    std::map<std::string, fs::path> folder_of_stem;
    bool repeats = false;
    for (const fs::path& image : images) {
      const fs::path folder = fs::absolute(image).lexically_normal().parent_path();
      by_folder[folder].push_back(image);
      repeats |=
          folder_of_stem.try_emplace(lower_case(image.stem().string()), folder).first->second != folder;
    }
    if (!repeats) return add_images(images, true);
    for (const auto& folder : by_folder) add_images(folder.second, true);
  }

  void add_images(const std::vector<fs::path>& images, bool hand_picked) {
    add_files(images);
    const std::string name = folder_name(images.front().parent_path());
    for (const FileGroup& group : group_by_name(images, name, hand_picked, input_.notes)) {
      // Even one that loses to another, since it may win once it has changed.
      for (const NamedFile& named : group.files) input_.notes.consult(named.file);
      input_.materials.push_back(describe_group(group, preferred_normals(options_), {}, input_.notes));
    }
  }

  void add_files(const std::vector<fs::path>& files) {
    input_.files.insert(input_.files.end(), files.begin(), files.end());
  }

  const InputOptions& options_;
  bool as_one_;
  Input input_;
  std::vector<fs::path> loose_images_;
  size_t model_materials_ = 0;  // How many came from the last model.
};

Input resolve_paths(const std::vector<fs::path>& inputs, const InputOptions& options, bool as_one) {
  if (inputs.empty()) throw std::runtime_error("no input was given");
  if (inputs.size() > kMaxInputFiles)
    refuse("the command line", fmt::format("has more than {} inputs", kMaxInputFiles));
  Resolver resolver(options, as_one);
  for (const fs::path& path : inputs) resolver.add(path);
  return std::move(resolver).finish();
}

}  // namespace

std::vector<MaterialSource> manifest_materials(const fs::path& file, Notes& notes) {
  notes.consult(file);
  const std::string stem = file.stem().string();
  const std::string name = lower_case(stem) == "manifest" ? folder_name(file.parent_path()) : stem;
  return find_manifest_images(
      describe_manifest(read_whole_file(file, kMaxManifestBytes), file.string(), name, notes),
      file.parent_path(), notes);
}

std::vector<MaterialSource> model_materials(GltfModel& model, Notes& notes) {
  const auto has_alpha = [&](ImageSource image) {
    try {
      Notes repeated;
      find_model_file(model, image, repeated);
      return probe_image(image).channels % 2 == 0;
    } catch (const std::runtime_error&) {
      return false;  // The error is given with the material's other headers.
    }
  };
  std::vector<MaterialSource> sets = find_texture_sets(model, has_alpha, notes);
  for (MaterialSource& set : sets) {
    for (MapSource& source : set.maps) find_model_file(model, source.levels.front().image, notes);
  }
  return sets;
}

void note_lack_of_meshes(size_t count, std::string_view example, Notes& notes) {
  const std::string others = count > 1 ? fmt::format(" and {} more", count - 1) : "";
  notes.warn(NoteCode::no_meshes, "--discard-unmapped",
             fmt::format("keeps every texel of {}{}, since only a glTF model has meshes", example, others));
}

NormalConvention preferred_normals(const InputOptions& options) {
  if (options.source_normals != NormalConvention::none) return options.source_normals;
  const NormalConvention wanted = options.conventions.normals;
  return wanted != NormalConvention::none ? wanted : NormalConvention::opengl;
}

void make_all_names_unique(std::span<MaterialSource> materials) {
  std::vector<std::string*> material_names;
  for (MaterialSource& material : materials) {
    material_names.push_back(&material.name);
    std::vector<std::string*> map_names;
    map_names.reserve(material.maps.size());
    for (MapSource& source : material.maps) map_names.push_back(&source.map.name);
    make_names_unique(map_names);
  }
  make_names_unique(material_names);
}

Input resolve_input(const std::vector<fs::path>& inputs, const InputOptions& options) {
  return resolve_paths(inputs, options, false);
}

Input resolve_as_one_material(const std::vector<fs::path>& inputs, const InputOptions& options) {
  return resolve_paths(inputs, options, true);
}

}  // namespace weft
