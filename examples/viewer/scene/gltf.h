// The parts of load_scene. They throw std::runtime_error for a model that they cannot draw.
#pragma once

#include <tiny_gltf.h>

#include <span>
#include <stdexcept>

#include "scene/scene.h"

namespace viewer {

template <class Item>
[[nodiscard]] const Item& item(const std::vector<Item>& items, int index, const char* kind) {
  if (index < 0 || index >= std::ssize(items))
    throw std::runtime_error(std::string("there is no ") + kind + " " + std::to_string(index));
  return items[index];
}

[[nodiscard]] std::filesystem::path path_of(const std::string& uri, const Scene& scene);
[[nodiscard]] std::span<const uint8_t> view_bytes(const tinygltf::Model& model, int view);

// Components that the accessor lacks come from `fill`. Doubles hold any index exactly.
[[nodiscard]] std::vector<glm::dvec4> read_accessor(const tinygltf::Model& model, int index, glm::dvec4 fill);

void add_materials(const tinygltf::Model& model, Scene& scene);
void add_geometry(const tinygltf::Model& model, Scene& scene);

}  // namespace viewer
