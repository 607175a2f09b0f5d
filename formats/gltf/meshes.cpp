#include "formats/gltf/meshes.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "formats/gltf/extensions.h"
#include "formats/limits.h"

namespace weft {
namespace {

// Beyond this, a float cannot tell a texture's texels apart.
constexpr double kFarthestCoordinate = 1 << 16;

enum class DrawMode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

std::vector<JsonValue> items_if_any(const std::optional<JsonValue>& owner, std::string_view key) {
  const std::optional<JsonValue> list = owner ? owner->find(key) : std::nullopt;
  return list ? list->items() : std::vector<JsonValue>();
}

// Calls visit(a, b, c) with the places, among `count` vertices, of each shape's corners.
template <class Visit>
void for_each_shape(DrawMode mode, size_t count, const Visit& visit) {
  using enum DrawMode;
  const size_t step = mode == triangles ? 3 : mode == lines ? 2 : 1;
  const size_t corners = mode == points ? 1 : mode < triangles ? 2 : 3;
  for (size_t i = 0; i + corners <= count; i += step)
    visit(mode == triangle_fan ? 0 : i, i + corners / 2, i + corners - 1);
  if (mode == line_loop) visit(count - 1, 0, 0);
}

// The accessor of that set of coordinates.
JsonValue fixed_coordinates(const JsonValue& primitive, int set) {
  if (const std::optional<JsonValue> draco = find_extension(primitive, "KHR_draco_mesh_compression"))
    refuse(draco->where(), "Weft cannot read geometry in this form; export without it");
  if (const std::optional<JsonValue> unknown = find_unknown_extension(primitive))
    refuse(unknown->where(), "is not known to Weft, and may change what is drawn");
  const std::string name = fmt::format("TEXCOORD_{}", set);
  for (const JsonValue& target : items_if_any(primitive, "targets")) {
    // A weight can be any number.
    if (target.find(name)) refuse(target.where(), fmt::format("morphs {}, which can take it anywhere", name));
  }
  return primitive.at("attributes").at(name);
}

std::vector<std::array<float, 2>> placed_coordinates(const std::vector<double>& stored,
                                                     const GltfPlacement& place, const JsonValue& source) {
  // Rounding hides the last place, in which C libraries differ.
  const double cosine = static_cast<float>(std::cos(place.rotation));
  const double sine = static_cast<float>(std::sin(place.rotation));
  std::vector<std::array<float, 2>> placed;
  placed.reserve(stored.size() / 2);
  for (size_t i = 0; i < stored.size(); i += 2) {
    const double x = stored[i] * place.scale[0];
    const double y = stored[i + 1] * place.scale[1];
    const double u = cosine * x + sine * y + place.offset[0];
    const double v = cosine * y - sine * x + place.offset[1];
    if (!(std::abs(u) <= kFarthestCoordinate && std::abs(v) <= kFarthestCoordinate))
      refuse(source.where(), fmt::format("has the coordinates {:g}, {:g}, which name no texel", u, v));
    placed.push_back({static_cast<float>(u), static_cast<float>(v)});
  }
  return placed;
}

}  // namespace

GltfMeshes::GltfMeshes(const GltfDocument& model, ModelFileReader read)
    : model_(model), read_(std::move(read)) {
  if (const std::optional<JsonValue> scripts = find_moving_scripts(model.root))
    refuse(scripts->where(), "may move a texture");
  for (const JsonValue& mesh : items_if_any(model.root, "meshes")) {
    for (const JsonValue& primitive : items_if_any(mesh, "primitives")) {
      if (const std::optional<JsonValue> material = primitive.find("material"))
        add_user(primitive, *material);
      for (const JsonValue& variant :
           items_if_any(find_extension(primitive, "KHR_materials_variants"), "mappings"))
        add_user(primitive, variant.at("material"));
    }
  }
}

void GltfMeshes::add_user(const JsonValue& primitive, const JsonValue& material_index) {
  const JsonValue materials = model_.root.at("materials");
  std::vector<JsonValue> indices =
      items_if_any(find_extension(materials.item(material_index.index_into(materials)), "MSFT_lod"), "ids");
  indices.push_back(material_index);
  for (const JsonValue& index : indices) {
    std::vector<JsonValue>& users = primitives_[index.index_into(materials)];
    // A primitive's own material is usually one of its variants too.
    if (users.empty() || &users.back().json() != &primitive.json()) users.push_back(primitive);
  }
}

void GltfMeshes::add_triangles(size_t material, const GltfTexture& texture,
                               std::vector<UvTriangle>& triangles) const {
  const auto users = primitives_.find(material);
  if (users == primitives_.end()) return;
  if (const std::optional<JsonValue> unknown =
          find_unknown_extension(model_.root.at("materials").item(material)))
    refuse(unknown->where(), "is not known to Weft, and may sample the textures anywhere");
  if (!texture.motion.empty()) refuse(texture.where, "an animation or an unknown extension may move it");
  for (const JsonValue& primitive : users->second) add_primitive(primitive, texture.placement, triangles);
}

void GltfMeshes::add_primitive(const JsonValue& primitive, const GltfPlacement& place,
                               std::vector<UvTriangle>& triangles) const {
  const JsonValue accessor = fixed_coordinates(primitive, place.set);
  const auto corners = placed_coordinates(read_accessor(model_, accessor, 2, read_), place, accessor);
  std::vector<double> order;
  if (const std::optional<JsonValue> indices = primitive.find("indices")) {
    order = read_accessor(model_, *indices, 1, read_);
  } else {
    order.resize(corners.size());
    std::iota(order.begin(), order.end(), 0.0);
  }
  const auto corner = [&](size_t i) {
    if (!(order[i] >= 0 && order[i] < static_cast<double>(corners.size())))
      refuse(primitive.where(), fmt::format("has the index {}, and {} vertices", order[i], corners.size()));
    return corners[static_cast<size_t>(order[i])];
  };
  const std::optional<JsonValue> mode = primitive.find("mode");
  for_each_shape(mode ? static_cast<DrawMode>(mode->integer(0, 6)) : DrawMode::triangles, order.size(),
                 [&](size_t a, size_t b, size_t c) {
                   if (triangles.size() == kMaxMappedTriangles)
                     refuse(primitive.where(),
                            fmt::format("passes the limit of {} triangles", kMaxMappedTriangles));
                   triangles.push_back({corner(a), corner(b), corner(c)});
                 });
}

}  // namespace weft
