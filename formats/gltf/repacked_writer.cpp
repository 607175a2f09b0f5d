#include "formats/gltf/repacked_writer.h"

#include <algorithm>
#include <set>

#include "formats/gltf/extensions.h"
#include "formats/gltf/uri.h"
#include "formats/image/image_writer.h"
#include "formats/limits.h"

namespace weft {
namespace {

using Json = nlohmann::json;
using Indices = std::set<size_t>;

// Enough for the widest number that any extension keeps in a buffer.
constexpr size_t kViewAlignment = 8;

// Calls `visit(owner, value)` for each number named `key`, outside extras.
template <class Visit>
void for_each_index(Json& value, std::string_view key, const Visit& visit) {
  if (!value.is_structured()) return;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_object() && member.key() == "extras") continue;
    if (value.is_object() && member.key() == key && member->is_number()) visit(value, *member);
    for_each_index(*member, key, visit);
  }
}

size_t index_in(const Json& value) {
  return static_cast<size_t>(std::clamp(value.get<double>(), 0.0, static_cast<double>(UINT32_MAX)));
}

void collect_indices(Json& value, std::string_view key, Indices& found) {
  for_each_index(value, key, [&](const Json&, const Json& index) { found.insert(index_in(index)); });
}

// Removes those items of `list`, and renumbers each `key` within `users`.
void remove_items(Json& list, const Indices& removed, Json& users, std::string_view key) {
  const std::vector<size_t> sorted(removed.begin(), removed.end());
  for (auto index = sorted.rbegin(); index != sorted.rend(); ++index) list.erase(*index);
  for_each_index(users, key, [&](const Json&, Json& index) {
    index = index_in(index) - (std::ranges::lower_bound(sorted, index_in(index)) - sorted.begin());
  });
}

// A material's extension names only textures. Any other that Weft does not know may name an image or a
// buffer view, under any key.
bool has_unknown_references(const Json& root) {
  return std::ranges::any_of(root.value("extensionsUsed", std::vector<std::string>()), [](const auto& name) {
    return !is_known_extension(name) && name != kGltfExtension && name.find("_materials_") == name.npos;
  });
}

std::string media_type_of(const std::filesystem::path& image) {
  const std::string extension = extension_of(image);
  return "image/" + (extension == "jpg" ? "jpeg" : extension == "dds" ? "vnd-ms.dds" : extension);
}

class Repacker {
 public:
  Repacker(const GltfDocument& model, const UriResolver& resolve)
      : model_(model), resolve_(resolve), keeps_numbers_(has_unknown_references(model.root.json())) {
    packed_.root = model.root.json();
    for (const char* key : {"textures", "images", "bufferViews", "buffers"}) {
      if (!packed_.root[key].is_array() && !packed_.root[key].is_null())
        model.root.at(key).expected("an array");
      if (packed_.root[key].is_null()) packed_.root[key] = Json::array();
    }
  }

  RepackedModel without(const std::vector<std::string>& slots) && {
    const Indices images = free_images(slots);
    const Indices views = free_views(images);
    gather_views(views);
    embed_image_files();
    if (keeps_numbers_) {
      fill_with_blanks(images, views);
    } else {
      remove_items(list("images"), images, list("textures"), "source");
      remove_items(list("bufferViews"), views, packed_.root, "bufferView");
    }
    return std::move(packed_);
  }

 private:
  // A view, or its compressed form.
  struct Piece {
    ImageSource source;
    ByteRange range;
    Json* owner = nullptr;
  };

  Json& list(const char* key) { return packed_.root[key]; }

  Indices free_images(const std::vector<std::string>& slots) {
    std::set<const Json*> references;
    for (const std::string& slot : slots) references.insert(&packed_.root.at(Json::json_pointer(slot)));
    Indices replaced;
    Indices used;
    for_each_index(packed_.root, "index", [&](const Json& owner, const Json& index) {
      (references.contains(&owner) ? replaced : used).insert(index_in(index));
    });
    Indices freed;
    Indices kept;
    for (size_t t = 0; t < list("textures").size(); ++t) {
      const bool stays = used.contains(t) || (keeps_numbers_ && !replaced.contains(t));
      collect_indices(list("textures")[t], "source", stays ? kept : freed);
      if (!stays) remove_sources(list("textures")[t]);
    }
    for (const std::string& name : removed_extensions_) {
      const auto has_it = [&](const Json& texture) {
        return texture.value("extensions", Json()).contains(name);
      };
      if (std::none_of(list("textures").begin(), list("textures").end(), has_it))
        unlist_extension(packed_.root, name);
    }
    Indices images;
    for (size_t i = 0; i < list("images").size(); ++i) {
      if (!kept.contains(i) && (!keeps_numbers_ || freed.contains(i))) images.insert(i);
    }
    return images;
  }

  void remove_sources(Json& texture) {
    texture.erase("source");
    const Json extensions = texture.value("extensions", Json::object());
    for (const auto& extension : extensions.items()) {
      if (!extension.value().contains("source")) continue;
      removed_extensions_.insert(extension.key());
      texture["extensions"].erase(extension.key());
    }
    if (texture.value("extensions", Json()).empty()) texture.erase("extensions");
  }

  Indices free_views(const Indices& images) {
    Indices views;
    for (const size_t image : images) collect_indices(list("images")[image], "bufferView", views);
    for (const size_t image : images) list("images")[image] = Json::object();
    Indices kept;
    collect_indices(packed_.root, "bufferView", kept);
    std::erase_if(views,
                  [&](size_t view) { return kept.contains(view) || view >= list("bufferViews").size(); });
    return views;
  }

  void gather_views(const Indices& left_out) {
    std::map<size_t, std::vector<Piece>> by_buffer;
    // A buffer with no data stands for what a compression extension will give.
    std::map<size_t, size_t> empty_buffers;
    Json buffers = Json::array({Json::object()});
    const auto add = [&](const JsonValue& stated, Json& owner) {
      const size_t index = stated.at("buffer").index_into(model_.root.at("buffers"));
      const Json& buffer = list("buffers")[index];
      if (buffer.contains("uri") || (index == 0 && model_.binary) || !buffer.contains("extensions")) {
        ImageSource source = model_view(model_, stated);
        by_buffer[index].push_back({source, source.range.value_or(ByteRange()), &owner});
        return;
      }
      if (empty_buffers.try_emplace(index, buffers.size()).second) buffers.push_back(buffer);
      owner["buffer"] = empty_buffers[index];
    };
    for (size_t v = 0; v < list("bufferViews").size(); ++v) {
      if (left_out.contains(v)) continue;
      const JsonValue view = model_.root.at("bufferViews").item(v);
      Json& owner = list("bufferViews")[v];
      add(view, owner);
      for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
        if (const auto compressed = find_extension(view, name)) add(*compressed, owner["extensions"][name]);
      }
    }
    for (auto& [buffer, pieces] : by_buffer) copy_pieces(pieces);
    list("buffers") = std::move(buffers);
  }

  // Pieces that overlap are copied once.
  void copy_pieces(std::vector<Piece>& pieces) {
    std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.range.offset; });
    for (auto next = pieces.begin(); next != pieces.end();) {
      const ImageSource& source = next->source;
      const uint64_t start = next->range.offset;
      const size_t place = (packed_.binary.size() + kViewAlignment - 1) / kViewAlignment * kViewAlignment;
      uint64_t end = start;
      for (; next != pieces.end() && (next->range.offset < end || end == start); ++next) {
        end = std::max(end, next->range.offset + next->range.size);
        (*next->owner)["buffer"] = 0;
        (*next->owner)["byteOffset"] = place + next->range.offset - start;
      }
      const std::vector<std::byte> bytes = read_part(source, {start, end - start});
      packed_.binary.resize(place);
      packed_.binary.insert(packed_.binary.end(), bytes.begin(), bytes.end());
    }
  }

  [[nodiscard]] std::vector<std::byte> read_part(const ImageSource& source, ByteRange range) const {
    if (source.bytes) {
      const FileBytes part = FileBytes(*source.bytes).subspan(range.offset, range.size);
      return {part.begin(), part.end()};
    }
    const std::filesystem::path file = source.file.empty() ? model_.file : resolve_(source.file.string());
    if (range.offset + range.size > checked_file_size(file, kMaxModelBytes))
      refuse(file.string(), "is shorter than its model says; copy or export it again");
    return read_file_range(file, range);
  }

  void embed_image_files() {
    for (Json& image : list("images")) {
      const std::string uri = image.value("uri", "");
      if (!names_a_file(uri)) continue;
      const std::filesystem::path file = resolve_(uri);
      image.erase("uri");
      image["bufferView"] = packed_.add_view(read_whole_file(file, kMaxModelBytes));
      image.emplace("mimeType", media_type_of(file));
    }
  }

  void fill_with_blanks(const Indices& images, const Indices& views) {
    if (images.empty()) return;
    const size_t blank = packed_.add_view(encode_png(Image(1, 1, 1, SampleType::u8)));
    for (const size_t view : views) list("bufferViews")[view] = list("bufferViews")[blank];
    for (const size_t image : images)
      list("images")[image] = {{"bufferView", blank}, {"mimeType", "image/png"}};
  }

  const GltfDocument& model_;
  const UriResolver& resolve_;
  bool keeps_numbers_;
  RepackedModel packed_;
  std::set<std::string> removed_extensions_;
};

}  // namespace

size_t RepackedModel::add_view(FileBytes bytes) {
  Json& views = root["bufferViews"];
  views.push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
  binary.insert(binary.end(), bytes.begin(), bytes.end());
  return views.size() - 1;
}

size_t RepackedModel::add_image(Json image) {
  root["images"].push_back(std::move(image));
  return root["images"].size() - 1;
}

void RepackedModel::finish() {
  root["buffers"][0]["byteLength"] = binary.size();
  if (binary.empty()) root.erase("buffers");
  for (const char* key :
       {"textures", "images", "bufferViews", "extensions", "extensionsUsed", "extensionsRequired"}) {
    if (root[key].empty()) root.erase(key);
  }
}

RepackedModel repack_without(const GltfDocument& model, const std::vector<std::string>& slots,
                             const UriResolver& resolve) {
  return Repacker(model, resolve).without(slots);
}

void unlist_extension(Json& root, std::string_view name) {
  for (const char* key : {"extensionsUsed", "extensionsRequired"}) {
    if (root[key].is_array()) std::erase(root[key].get_ref<Json::array_t&>(), Json(name));
  }
}

}  // namespace weft
