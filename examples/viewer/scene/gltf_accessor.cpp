#include <cstring>

#include "scene/gltf.h"

namespace viewer {
namespace {

template <class Number>
double number_at(const uint8_t* bytes, bool normalized) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  const double value = number;
  return normalized ? std::max(value / std::numeric_limits<Number>::max(), -1.0) : value;
}

double component_at(const uint8_t* bytes, int type, bool normalized) {
  if (type == TINYGLTF_COMPONENT_TYPE_BYTE) return number_at<int8_t>(bytes, normalized);
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE) return number_at<uint8_t>(bytes, normalized);
  if (type == TINYGLTF_COMPONENT_TYPE_SHORT) return number_at<int16_t>(bytes, normalized);
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) return number_at<uint16_t>(bytes, normalized);
  if (type == TINYGLTF_COMPONENT_TYPE_FLOAT) return number_at<float>(bytes, false);
  return number_at<uint32_t>(bytes, false);
}

struct Elements {
  int view;
  size_t offset;
  size_t count;
  int components;
  int type;
  bool normalized;
};

std::vector<glm::dvec4> read_elements(const tinygltf::Model& model, const Elements& from, glm::dvec4 fill) {
  const std::span<const uint8_t> bytes = view_bytes(model, from.view);
  const int size = tinygltf::GetComponentSizeInBytes(from.type);
  if (size < 1 || size > 4 || from.components < 1 || from.components > 4)
    throw std::runtime_error("an accessor has the wrong type");
  const auto length = static_cast<size_t>(size) * from.components;
  const size_t stride = std::max(length, model.bufferViews[from.view].byteStride);
  const size_t room = bytes.size() - std::min(bytes.size(), from.offset);
  if (room < length || from.count > (room - length) / stride + 1)
    throw std::runtime_error("an accessor reaches outside buffer view " + std::to_string(from.view));
  std::vector<glm::dvec4> values(from.count, fill);
  for (size_t i = 0; i < from.count; ++i) {
    for (int c = 0; c < from.components; ++c)
      values[i][c] = component_at(&bytes[from.offset + i * stride + c * size], from.type, from.normalized);
  }
  return values;
}

}  // namespace

std::span<const uint8_t> view_bytes(const tinygltf::Model& model, int view) {
  const tinygltf::BufferView& range = item(model.bufferViews, view, "buffer view");
  const std::span<const uint8_t> bytes = item(model.buffers, range.buffer, "buffer").data;
  if (range.byteOffset > bytes.size() || range.byteLength > bytes.size() - range.byteOffset)
    throw std::runtime_error("buffer view " + std::to_string(view) + " reaches outside its buffer");
  return bytes.subspan(range.byteOffset, range.byteLength);
}

std::vector<glm::dvec4> read_accessor(const tinygltf::Model& model, int index, glm::dvec4 fill) {
  const tinygltf::Accessor& accessor = item(model.accessors, index, "accessor");
  Elements from{accessor.bufferView,    accessor.byteOffset,
                accessor.count,         tinygltf::GetNumComponentsInType(accessor.type),
                accessor.componentType, accessor.normalized};
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return read_elements(model, from, fill);

  std::vector<glm::dvec4> values =
      from.view < 0 ? std::vector(from.count, glm::dvec4(0)) : read_elements(model, from, fill);
  from.view = sparse.values.bufferView;
  from.offset = sparse.values.byteOffset;
  from.count = sparse.count;
  const std::vector<glm::dvec4> changed = read_elements(model, from, fill);
  const std::vector<glm::dvec4> places =
      read_elements(model,
                    {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset), from.count, 1,
                     sparse.indices.componentType, false},
                    fill);
  for (size_t i = 0; i < places.size(); ++i) {
    if (!(places[i].x >= 0 && places[i].x < static_cast<double>(values.size())))
      throw std::runtime_error("a sparse accessor changes an element that it lacks");
    values[static_cast<size_t>(places[i].x)] = changed[i];
  }
  return values;
}

}  // namespace viewer
