#include "formats/gltf/accessors.h"

#include <algorithm>
#include <bit>

#include "formats/limits.h"

namespace weft {
namespace {

// OpenGL's numbers.
enum GlType { kGlByte = 5120, kGlUnsignedByte, kGlShort, kGlUnsignedShort, kGlInt, kGlUnsignedInt, kGlFloat };

struct ComponentType {
  int64_t gl = kGlFloat;
  bool normalized = false;

  [[nodiscard]] size_t bytes() const { return gl < kGlShort ? 1 : gl < kGlInt ? 2 : 4; }

  [[nodiscard]] double value_at(FileBytes data) const {
    const uint32_t bits = little_endian(data.first(bytes()));
    if (gl == kGlFloat) return std::bit_cast<float>(bits);
    const bool is_signed = gl == kGlByte || gl == kGlShort || gl == kGlInt;
    const auto count = static_cast<double>(uint64_t{1} << 8 * bytes());
    const double limit = is_signed ? count / 2 : count;
    const double value = bits < limit ? bits : bits - count;
    return normalized ? std::max(value / (limit - 1), -1.0) : value;
  }
};

ComponentType component_type_of(const JsonValue& object) {
  return {object.at("componentType").integer(kGlByte, kGlFloat), object.flag("normalized")};
}

void refuse_extended_data(const JsonValue& object) {
  const std::optional<JsonValue> all = object.find("extensions");
  if (all && !all->keys().empty())
    refuse(all->at(all->keys().front()).where(), "Weft cannot read geometry in this form; export without it");
}

// `place` names a buffer view, and an offset in it.
std::vector<double> read_elements(const GltfDocument& model, const JsonValue& place, ComponentType type,
                                  size_t count, size_t components, const ModelFileReader& read) {
  const JsonValue views = model.root.at("bufferViews");
  const JsonValue view = views.item(place.at("bufferView").index_into(views));
  refuse_extended_data(view);
  const JsonValue buffers = model.root.at("buffers");
  refuse_extended_data(buffers.item(view.at("buffer").index_into(buffers)));

  const auto element = static_cast<int64_t>(components * type.bytes());
  const std::optional<JsonValue> stated_stride = view.find("byteStride");
  const uint64_t stride = stated_stride ? stated_stride->integer(element, 252) : element;
  const std::optional<JsonValue> stated_offset = place.find("byteOffset");
  const uint64_t offset = stated_offset ? stated_offset->integer(0, kMaxModelBytes) : 0;
  const uint64_t size = (count - 1) * stride + element;
  ImageSource part = model_view(model, view);
  const ByteRange whole = part.range.value_or(ByteRange{});
  if (offset + size > whole.size) refuse(place.where(), "expected a range that lies inside its buffer view");
  part.range = {whole.offset + offset, size};

  const std::vector<std::byte> from_file = part.bytes ? std::vector<std::byte>() : read(part);
  const FileBytes data = part.bytes ? FileBytes(*part.bytes).subspan(whole.offset + offset, size) : from_file;
  std::vector<double> values(count * components);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = type.value_at(data.subspan(i / components * stride + i % components * type.bytes()));
  return values;
}

}  // namespace

std::vector<double> read_accessor(const GltfDocument& model, const JsonValue& index, size_t components,
                                  const ModelFileReader& read) {
  const JsonValue accessors = model.root.at("accessors");
  const JsonValue accessor = accessors.item(index.index_into(accessors));
  refuse_extended_data(accessor);
  static_cast<void>(accessor.at("type").choice({components == 1 ? "SCALAR" : "VEC2"}));
  const ComponentType type = component_type_of(accessor);
  const int64_t count = accessor.at("count").integer(1, 3 * kMaxMappedTriangles);
  const std::optional<JsonValue> sparse = accessor.find("sparse");
  // With neither a view nor sparse values it would be all zeros, which is how extensions leave it.
  std::vector<double> values = accessor.find("bufferView") || !sparse
                                   ? read_elements(model, accessor, type, count, components, read)
                                   : std::vector<double>(count * components);
  if (!sparse) return values;

  const size_t changes = sparse->at("count").integer(1, count);
  const JsonValue indices = sparse->at("indices");
  const std::vector<double> places =
      read_elements(model, indices, component_type_of(indices), changes, 1, read);
  const std::vector<double> changed =
      read_elements(model, sparse->at("values"), type, changes, components, read);
  for (size_t i = 0; i < changes; ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(count)))
      refuse(indices.where(), "expected indices below the accessor's count");
    std::copy_n(&changed[i * components], components, &values[static_cast<size_t>(places[i]) * components]);
  }
  return values;
}

}  // namespace weft
