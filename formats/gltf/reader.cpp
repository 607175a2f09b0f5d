#include "formats/gltf/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "formats/gltf/uri.h"
#include "formats/limits.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

using Read = std::function<std::vector<std::byte>(ByteRange)>;
using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

constexpr uint64_t kGlbHeaderBytes = 12;
constexpr uint64_t kChunkHeaderBytes = 8;
constexpr int64_t kLargestOffset = int64_t{1} << 48;

[[noreturn]] void refuse_truncated(const fs::path& file) {
  refuse(file.string(), "damaged GLB file: it is truncated; copy or export it again");
}

// The data of the chunk at `offset`, if it has this type.
std::optional<ByteRange> find_chunk(const fs::path& file, uint64_t size, const Read& read, uint64_t offset,
                                    std::string_view type) {
  if (offset + kChunkHeaderBytes > size) return std::nullopt;
  const std::vector<std::byte> header = read({offset, kChunkHeaderBytes});
  const ByteRange data = {offset + kChunkHeaderBytes, little_endian(FileBytes(header).first(4))};
  if (data.offset + data.size > size) refuse_truncated(file);
  return as_text(header).substr(4).starts_with(type) ? std::optional(data) : std::nullopt;
}

// Major, then minor.
std::pair<int, int> version_numbers(const JsonValue& version) {
  const std::string& text = version.text();
  const char* end = text.data() + text.size();
  std::pair<int, int> numbers;
  const auto major = std::from_chars(text.data(), end, numbers.first);
  if (major.ec != std::errc()) version.expected("a glTF version such as \"2.0\"");
  if (major.ptr != end) std::from_chars(major.ptr + 1, end, numbers.second);
  return numbers;
}

// A later minor version only adds to 2.0, unless the model says that it needs those additions.
void check_version(const JsonValue& asset, Notes& notes) {
  const JsonValue version = asset.at("version");
  if (version_numbers(version).first != 2) version.expected("glTF version 2");
  const std::optional<JsonValue> least = asset.find("minVersion");
  if (!least) return;
  std::pair<int, int> needed;
  ignore_if_malformed(notes, [&] { needed = version_numbers(*least); });
  if (needed > std::pair(2, 0))
    refuse(least->where(),
           fmt::format("the model needs glTF {}, and Weft reads 2.0; export it as that", least->text()));
}

JsonValue parse_root(const fs::path& file, ByteRange text, const Read& read, Notes& notes) {
  if (text.size > kMaxModelJsonBytes) {
    refuse(file.string(), fmt::format("has more than the limit of {} MiB of JSON; export it as GLB",
                                      kMaxModelJsonBytes / kMiB));
  }
  JsonValue root = JsonValue::parse(read(text), file.string(), notes);
  check_version(root.at("asset"), notes);
  return root;
}

GltfDocument parse_glb(const fs::path& file, uint64_t size, FileBytes header, const Read& read,
                       Notes& notes) {
  if (header.size() < kGlbHeaderBytes) refuse_truncated(file);
  if (const uint32_t version = little_endian(header.subspan(4, 4)); version != 2) {
    refuse(file.string(), fmt::format("is GLB version {}; export it as glTF 2", version));
  }
  const uint64_t length = little_endian(header.subspan(8, 4));
  if (length > size) refuse_truncated(file);
  const std::optional<ByteRange> text = find_chunk(file, length, read, kGlbHeaderBytes, "JSON");
  if (!text) refuse(file.string(), "damaged GLB file: it does not start with JSON; copy or export it again");
  const uint64_t rest = text->offset + text->size;
  return {file,
          parse_root(file, *text, read, notes),
          find_chunk(file, length, read, rest, "BIN"),
          {rest, length - rest},
          {}};
}

SharedBytes decode_data_uri(const JsonValue& uri) {
  std::optional<std::vector<std::byte>> bytes = data_uri_bytes(uri.text());
  if (!bytes) uri.expected("a data URI, with sound base64 if it says so");
  return std::make_shared<const std::vector<std::byte>>(std::move(*bytes));
}

uint64_t offset_or_zero(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> value = object.find(key);
  return value ? value->integer(0, kLargestOffset) : 0;
}

}  // namespace

GltfDocument parse_gltf(const fs::path& file, uint64_t size, const Read& read, Notes& notes) {
  const std::vector<std::byte> header = read({0, std::min(size, kGlbHeaderBytes)});
  if (as_text(header).starts_with("glTF")) return parse_glb(file, size, header, read, notes);
  return {file, parse_root(file, {0, size}, read, notes), std::nullopt, {}, {}};
}

ImageSource model_view(const GltfDocument& model, const JsonValue& view) {
  ImageSource part;
  const size_t index = view.at("buffer").index_into(model.root.at("buffers"));
  const JsonValue buffer = model.root.at("buffers").item(index);
  ByteRange range = {offset_or_zero(view, "byteOffset"), offset_or_zero(view, "byteLength")};
  uint64_t available = kLargestOffset;  // An external buffer is measured when it is read.
  if (const std::optional<JsonValue> uri = buffer.find("uri"); !uri) {
    if (!model.binary || index != 0) refuse(buffer.where(), "expected the key \"uri\"");
    available = model.binary->offset + model.binary->size;
    range.offset += model.binary->offset;
  } else if (uri_scheme(uri->text()) == "data") {
    SharedBytes& bytes = model.decoded_buffers[index];
    if (!bytes) bytes = decode_data_uri(*uri);
    part.bytes = bytes;
    available = bytes->size();
  } else {
    part.file = uri->text();
  }
  if (range.offset + range.size > available)
    refuse(view.where(), "expected a range that lies inside its buffer");
  part.range = range;
  return part;
}

ImageSource model_image(const GltfDocument& model, size_t index) {
  const JsonValue image = model.root.at("images").item(index);
  const std::optional<JsonValue> uri = image.find("uri");
  if (uri && uri->text().empty()) uri->expected("a file's name or a data URI");
  if (uri && uri_scheme(uri->text()) != "data") return ImageSource(uri->text());
  ImageSource source;
  if (uri) {
    source.bytes = decode_data_uri(*uri);
  } else {
    const JsonValue views = model.root.at("bufferViews");
    source = model_view(model, views.item(image.at("bufferView").index_into(views)));
  }
  source.model = model.file;
  source.model_image = index;
  return source;
}

std::string model_image_name(const GltfDocument& model, size_t index) {
  return model.root.at("images").item(index).text_or("name", "");
}

std::vector<std::string> file_uris(const GltfDocument& model) {
  std::vector<std::string> uris;
  for (const char* key : {"images", "buffers"}) {
    const std::optional<JsonValue> list = model.root.find(key);
    for (size_t i = 0; list && i < list->size(); ++i) {
      const std::optional<JsonValue> uri = list->item(i).find("uri");
      if (uri && names_a_file(uri->text())) uris.push_back(uri->text());
    }
  }
  return uris;
}

}  // namespace weft
