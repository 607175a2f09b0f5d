#include "pipeline/batch/plan/item.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "import/file_search.h"
#include "import/gltf/model.h"
#include "import/material_files/material_files.h"
#include "import/names/folder.h"
#include "import/names/named_material.h"
#include "import/source_headers.h"
#include "platform/folders.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

template <class Material, class Visit>
void for_each_image(Material& material, Visit visit) {
  for (auto& map : material.maps) {
    for (auto& level : map.levels) visit(level.image);
  }
}

class Describer {
 public:
  Describer(const fs::path& root, const std::shared_ptr<const TreeSource>& source,
            const OptionChooser& choose, FileIndex& index)
      : path_(root / source->path), source_(source), choose_(choose), probe_(index.probe()) {}

  Described run() && {
    source_->kind == TreeSource::Kind::images ? describe_images() : describe_document();
    result_.whole = std::erase_if(result_.items, [](const Item& item) { return !item.options; }) == 0;
    return std::move(result_);
  }

 private:
  void describe_images() {
    std::vector<fs::path> images;
    for (const fs::path& name : source_->images) {
      has_image_extension(name) ? images.push_back(path_ / name)
                                : note_unsupported_image(path_ / name, result_.notes);
    }
    std::vector<FileGroup> groups =
        group_by_name(images, folder_name(path_), false, result_.notes, {source_->naming, probe_});
    std::vector<std::string> taken = source_->taken_names;
    std::vector<std::string*> names;
    names.reserve(taken.size() + groups.size());
    for (std::string& name : taken) names.push_back(&name);
    for (FileGroup& group : groups) {
      names.push_back(&group.name);
      for (const NamedFile& file : group.files) {
        if (file.reading && file.reading->basis == NameReading::Basis::pattern)
          result_.used_patterns.insert(file.reading->variant);
      }
    }
    make_names_unique(names);
    describe_each(groups.size(), [&](size_t i, Item& item, Notes& notes) {
      std::vector<fs::path> files;
      for (const NamedFile& file : groups[i].files) files.push_back(source_->path / file.file.filename());
      if (!choose_options(item, groups[i].name, files)) return;
      item.material = describe_group(groups[i], preferred_normals(item.options->parsed.input), probe_, notes);
      make_all_names_unique({&item.material, 1});
    });
  }

  void describe_document() {
    std::vector<MaterialSource> materials;
    if (source_->kind == TreeSource::Kind::model) {
      materials = model_materials(model_.emplace(read_model(path_, result_.notes)), result_.notes);
      mappings_.emplace(*model_);
    } else if (source_->kind == TreeSource::Kind::manifest) {
      materials = manifest_materials(path_, result_.notes);
    } else {
      materials = read_material_file(path_, probe_, result_.notes);
    }
    make_all_names_unique(materials);
    for (const MaterialSource& material : materials) {
      for_each_image(material,
                     [&](const ImageSource& image) { result_.images.emplace_back(image).bytes.reset(); });
    }
    describe_each(materials.size(), [&](size_t i, Item& item, Notes& notes) {
      if (!choose_options(item, materials[i].name, {source_->path})) return;
      item.material = std::move(materials[i]);
      if (!mappings_) return;
      item.model = path_;
      item.texture_set = i;
      const std::scoped_lock lock(mappings_mutex_);
      if (item.options->parsed.input.discard_unmapped) mappings_->discard_unmapped(i, item.material, notes);
    });
  }

  bool choose_options(Item& item, const std::string& name, const std::vector<fs::path>& files) const {
    item.source = source_;
    item.output = source_->output_folder() / safe_file_name(name);
    item.options = choose_(item.output, files);
    item.output += ".weft";
    return item.options != nullptr;
  }

  template <class Start>
  void describe_each(size_t count, Start start) {
    std::erase_if(result_.notes.all, [](const Note& note) { return note.kind == Note::Kind::decision; });
    result_.items.resize(count);
    tbb::parallel_for(size_t{0}, count, [&](size_t i) {
      Item& item = result_.items[i];
      Notes notes;
      start(i, item, notes);
      if (item.options) settle(item, notes);
    });
  }

  void settle(Item& item, Notes& notes) const {
    MaterialSource& material = item.material;
    apply_options(item.options->parsed.input, material, notes);
    read_headers(material, probe_.header, notes);
    check_channel_limit(material);
    // Planning reads no texels, so a map that may have a role counts as having it.
    item.selectors =
        select_maps(item.options->parsed.input, {&material, 1}, [](const MapSource&, Role) { return true; });
    try {
      std::vector<std::string> given_once;
      if (material.strict) result_.notes.report(true, given_once);
      notes.report(material.strict, given_once);
    } catch (const std::runtime_error& guesses) {
      if (material.error.empty()) material.error = guesses.what();
    }
    std::ranges::copy_if(notes.all, std::back_inserter(item.notes.all),
                         [](const Note& note) { return note.kind != Note::Kind::decision; });
    item.notes.unused = std::move(notes.unused);
    // A whole tree of these would not fit in memory.
    for_each_image(material, [&](ImageSource& image) {
      if (image.bytes) item.embedded_images[image.label()] = digest_of_file(image);
      image.bytes.reset();
    });
    item.key.geometry = geometry_digest(material);
    material.mapping.reset();
  }

  fs::path path_;
  const std::shared_ptr<const TreeSource>& source_;
  const OptionChooser& choose_;
  ImageProbe probe_;
  Described result_;
  std::optional<GltfModel> model_;
  std::optional<MappingReader> mappings_;
  std::mutex mappings_mutex_;
};

}  // namespace

fs::path TreeSource::output_folder() const {
  if (kind == Kind::images) return path;
  if (kind != Kind::model && kind != Kind::library) return path.parent_path();
  // Models and libraries in one folder often use the same names for their materials.
  return path.parent_path() /
         safe_file_name(path.stem().string() + (has_namesake ? "_" + extension_of(path) : ""));
}

bool Described::has_failures() const {
  return std::ranges::any_of(items, [](const Item& item) { return !item.material.error.empty(); });
}

Described describe(const fs::path& root, const std::shared_ptr<const TreeSource>& source,
                   const OptionChooser& choose, FileIndex& index) {
  return Describer(root, source, choose, index).run();
}

void make_key(Item& item, FileIndex& index) {
  if (!item.material.error.empty()) return;
  item.key.description = description_digest(item.material);
  item.key.options = options_digest(item.options->parsed);
  try {
    item.key.images = images_digest(item.material, [&](const ImageSource& image) {
      const auto embedded = item.embedded_images.find(image.label());
      return embedded != item.embedded_images.end() ? embedded->second : index.digest(image);
    });
  } catch (const std::runtime_error& error) {
    item.material.error = error.what();
  }
}

void ModelParts::open_model(const fs::path& file) {
  if (model_ && model_->file == file) return;
  mappings_.reset();
  model_.reset();  // One at a time, as each can take gigabytes.
  Notes repeated;
  model_ = std::make_shared<GltfModel>(read_model(file, repeated));
}

MaterialSource ModelParts::loadable_material(const Item& item) {
  MaterialSource material = item.material;
  Notes repeated;
  for_each_image(material, [&](ImageSource& image) {
    if (!image.model_image || !item.embedded_images.contains(image.label())) return;
    const std::scoped_lock lock(mutex_);
    open_model(image.model);
    image = model_image(*model_, *image.model_image);
    find_model_file(*model_, image, repeated);
  });
  if (item.key.geometry.empty()) return material;
  const std::scoped_lock lock(mutex_);
  open_model(item.model);
  if (!mappings_) {
    static_cast<void>(model_materials(*model_, repeated));
    mappings_ = std::make_unique<MappingReader>(*model_);
  }
  mappings_->discard_unmapped(item.texture_set, material, repeated);
  // Otherwise the cache would hand this file to everyone who has the old meshes.
  if (geometry_digest(material) != item.key.geometry)
    refuse(material.name, "its geometry changed while it was being built; run again");
  return material;
}

}  // namespace weft::batch
