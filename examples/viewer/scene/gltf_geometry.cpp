#include <glm/gtc/type_ptr.hpp>
#include <numeric>

#include "scene/gltf.h"

namespace viewer {
namespace {

glm::mat4 transform_of(const tinygltf::Node& node) {
  if (node.matrix.size() == 16) return glm::make_mat4(node.matrix.data());
  glm::dmat4 transform(1);
  if (node.translation.size() == 3)
    transform = glm::translate(transform, glm::make_vec3(node.translation.data()));
  if (const auto& q = node.rotation; q.size() == 4)
    transform *= glm::mat4_cast(glm::dquat(q[3], q[0], q[1], q[2]));
  if (node.scale.size() == 3) transform = glm::scale(transform, glm::make_vec3(node.scale.data()));
  return transform;
}

glm::vec3 direction(glm::vec3 vector) { return glm::length(vector) > 0 ? glm::normalize(vector) : vector; }

std::vector<Vertex> read_vertices(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                                  const glm::mat4& transform, bool mirrored) {
  const auto positions = read_accessor(model, primitive.attributes.at("POSITION"), {0, 0, 0, 1});
  const auto attribute = [&](const std::string& name, double fill) {
    const auto found = primitive.attributes.find(name);
    if (found == primitive.attributes.end()) return std::vector(positions.size(), glm::dvec4(fill));
    std::vector<glm::dvec4> values = read_accessor(model, found->second, glm::dvec4(fill));
    if (values.size() != positions.size()) throw std::runtime_error(name + " and POSITION differ in length");
    return values;
  };
  const auto normals = attribute("NORMAL", 0);
  const auto tangents = attribute("TANGENT", 0);
  const auto first_uvs = attribute("TEXCOORD_0", 0);
  const auto second_uvs = attribute("TEXCOORD_1", 0);
  const auto colors = attribute("COLOR_0", 1);
  const glm::mat3 linear(transform);
  const glm::mat3 for_normals = glm::transpose(glm::inverse(linear));
  std::vector<Vertex> vertices(positions.size());
  for (size_t i = 0; i < vertices.size(); ++i) {
    vertices[i] = {transform * glm::vec4(positions[i]),
                   direction(for_normals * glm::vec3(normals[i])),
                   {direction(linear * glm::vec3(tangents[i])), mirrored ? -tangents[i].w : tangents[i].w},
                   {first_uvs[i].x, first_uvs[i].y, second_uvs[i].x, second_uvs[i].y},
                   colors[i]};
  }
  return vertices;
}

std::vector<uint32_t> read_corners(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                                   size_t vertex_count) {
  std::vector<uint32_t> corners(primitive.indices < 0 ? vertex_count : 0);
  std::iota(corners.begin(), corners.end(), 0);
  if (primitive.indices < 0) return corners;
  for (const glm::dvec4& index : read_accessor(model, primitive.indices, {})) {
    if (!(index.x >= 0 && index.x < static_cast<double>(vertex_count)))
      throw std::runtime_error("a triangle uses a vertex that does not exist");
    corners.push_back(static_cast<uint32_t>(index.x));
  }
  return corners;
}

void add_primitive(const tinygltf::Model& model, const tinygltf::Primitive& primitive,
                   const glm::mat4& transform, Scene& scene) {
  const bool strip = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP;
  const bool fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
  if (!(strip || fan || primitive.mode == TINYGLTF_MODE_TRIANGLES) ||
      !primitive.attributes.contains("POSITION"))
    return;
  const bool mirrored = glm::determinant(transform) < 0;
  const std::vector<Vertex> vertices = read_vertices(model, primitive, transform, mirrored);
  const std::vector<uint32_t> corners = read_corners(model, primitive, vertices.size());
  Draw draw{static_cast<uint32_t>(scene.indices.size()), 0, scene.materials.size() - 1, {}};
  if (primitive.material >= 0)
    draw.material = &item(model.materials, primitive.material, "material") - model.materials.data();
  for (size_t i = 0; i + 2 < corners.size(); i += strip || fan ? 1 : 3) {
    const size_t turned = mirrored != (strip && i % 2 == 1) ? 1 : 0;
    for (const size_t corner : {fan ? 0 : i, i + 1 + turned, i + 2 - turned})
      scene.indices.push_back(static_cast<uint32_t>(scene.vertices.size()) + corners[corner]);
    draw.index_count += 3;
  }
  for (const Vertex& vertex : vertices) draw.centre += vertex.position / static_cast<float>(vertices.size());
  scene.vertices.insert(scene.vertices.end(), vertices.begin(), vertices.end());
  if (draw.index_count > 0) scene.draws.push_back(draw);
}

void add_nodes(const tinygltf::Model& model, Scene& scene) {
  std::vector<std::pair<int, glm::mat4>> waiting;
  for (const int root : item(model.scenes, std::max(model.defaultScene, 0), "scene").nodes)
    waiting.emplace_back(root, 1);
  for (size_t next = 0; next < waiting.size(); ++next) {
    const tinygltf::Node& node = item(model.nodes, waiting[next].first, "node");
    if (next == model.nodes.size()) throw std::runtime_error("its nodes do not form trees");
    const glm::mat4 transform = waiting[next].second * transform_of(node);
    for (const int child : node.children) waiting.emplace_back(child, transform);
    if (node.mesh < 0) continue;
    for (const tinygltf::Primitive& primitive : item(model.meshes, node.mesh, "mesh").primitives)
      add_primitive(model, primitive, transform, scene);
  }
}

}  // namespace

void add_geometry(const tinygltf::Model& model, Scene& scene) {
  add_nodes(model, scene);
  glm::vec3 least(std::numeric_limits<float>::max());
  glm::vec3 most = -least;
  for (const Vertex& vertex : scene.vertices) {
    least = glm::min(least, vertex.position);
    most = glm::max(most, vertex.position);
  }
  scene.centre = (least + most) / 2.0F;
  for (const Vertex& vertex : scene.vertices)
    scene.radius = std::max(scene.radius, glm::distance(vertex.position, scene.centre));
  if (scene.draws.empty() || !std::isnormal(scene.radius))
    throw std::runtime_error("it has no triangles to draw");
}

}  // namespace viewer
