#include <charconv>

#include "files.h"
#include "scene/gltf.h"

namespace viewer {
namespace {

// Keeps an image's file as it is. One in a buffer view is read later, once the view has been checked.
bool keep_image(tinygltf::Image* image, int, std::string*, std::string*, int, int, const unsigned char* bytes,
                int size, void*) {
  if (image->bufferView < 0) image->image.assign(bytes, bytes + size);
  return true;
}

tinygltf::Model parse_model(const std::vector<uint8_t>& bytes, const std::string& folder) {
  tinygltf::TinyGLTF parser;
  parser.SetImageLoader(keep_image, nullptr);
  tinygltf::Model model;
  std::string error;
  std::string warning;
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const auto size = static_cast<unsigned>(bytes.size());
  if (!(text.starts_with("glTF")
            ? parser.LoadBinaryFromMemory(&model, &error, &warning, bytes.data(), size, folder)
            : parser.LoadASCIIFromString(&model, &error, &warning, text.data(), size, folder)))
    throw std::runtime_error("it does not load as glTF: " + error.substr(0, error.find('\n')));
  for (const std::string& name : model.extensionsRequired) {
    if (name.ends_with("_compression"))
      throw std::runtime_error("the viewer lacks " + name + "; export without it");
  }
  return model;
}

}  // namespace

std::filesystem::path path_of(const std::string& uri, const Scene& scene) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    const char* digits = uri.data() + i + 1;
    uint8_t code = 0;
    const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    text += escape ? static_cast<char>(code) : uri[i];
    if (escape) i += 2;
  }
  return scene.path.parent_path() / text;
}

Scene load_scene(const std::filesystem::path& path) {
  const std::vector<uint8_t> bytes = read_file(path);
  Scene scene;
  scene.path = path;
  try {
    tinygltf::Model model = parse_model(bytes, path.parent_path());
    for (tinygltf::Image& image : model.images) {
      if (image.bufferView >= 0) {
        const std::span<const uint8_t> file = view_bytes(model, image.bufferView);
        image.image.assign(file.begin(), file.end());
      }
      scene.images.push_back({image.uri.empty() ? "" : path_of(image.uri, scene), std::move(image.image)});
    }
    add_materials(model, scene);
    add_geometry(model, scene);
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
  return scene;
}

}  // namespace viewer
