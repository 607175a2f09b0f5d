#include <fmt/core.h>

#include <algorithm>

#include "formats/json/json.h"
#include "formats/limits.h"
#include "formats/manifest/labels.h"
#include "formats/manifest/manifest.h"
#include "import/names/map_name.h"
#include "material/channels.h"
#include "material/roles.h"

namespace weft {
namespace {

constexpr size_t kMaxEntries = kMaxMaterialChannels * mip_count(kMaxImageSide, 1);

// A near miss is surely a mistake. Anything else may be another tool's key.
void note_unknown(const JsonValue& object, std::string_view kind, const std::string& word, const Words& known,
                  Notes& notes) {
  if (const auto meant = closest_word(word, known)) {
    refuse(object.where(), fmt::format("unknown {} \"{}\"; did you mean \"{}\"?", kind, word, *meant));
  }
  notes.guess(object.where(), fmt::format("the unknown {} \"{}\" is ignored", kind, word));
}

void check_keys(const JsonValue& object, const Words& known, Notes& notes) {
  for (const std::string& key : object.keys()) {
    if (!JsonValue::is_remark(key) && std::count(known.begin(), known.end(), key) == 0)
      note_unknown(object, "key", key, known, notes);
  }
}

std::string channel_letters(const JsonValue& value) {
  std::string letters;
  for (const char letter : lower_case(value.text())) {
    const size_t index = std::string_view("rgba").find(letter);
    letters += index == std::string_view::npos ? '?' : kChannelLetters[index];
  }
  if (letters.empty() || letters.size() > 4 || letters.find('?') != std::string::npos) {
    value.expected("one to four of the letters R, G, B and A");
  }
  return letters;
}

void label_run(const JsonValue& run, Role role, MapSource& source) {
  const std::string letters = channel_letters(run);
  std::vector<Channel>& channels = source.map.channels;
  size_t first = kChannelLetters.find(letters);
  if (first == std::string::npos)
    run.expected("neighbouring channels in the order RGBA, such as R, RG or GBA");
  // Letters that the swizzled texture lacks can only mean the file's channels.
  if (first + letters.size() > channels.size()) first = source.levels.front().swizzle.find(letters);
  if (first == std::string::npos) {
    run.expected(fmt::format("channels within {}, which is all that the swizzle leaves",
                             kChannelLetters.substr(0, channels.size())));
  }
  for (size_t c = first; c < first + letters.size(); ++c) {
    // One channel can serve two purposes, but is filtered in one way: as the one that is not plain data.
    if (channels[c].role == Role::data || role == Role::color || role == Role::normal)
      channels[c].role = role;
  }
}

void read_semantics(const JsonValue& semantics, MapSource& source, Notes& notes) {
  Words known;
  for (const auto& label : kManifestLabels) known.push_back(label.first);
  for (const std::string& key : semantics.keys()) {
    const auto found = std::find_if(known.begin(), known.end(), [&](std::string_view label) {
      return lower_case(label) == lower_case(key);
    });
    if (found == known.end()) {
      note_unknown(semantics, "label", key, known, notes);
      continue;
    }
    const JsonValue runs = semantics.at(key);
    for (const JsonValue& run : runs.is_array() ? runs.items() : std::vector{runs}) {
      label_run(run, kManifestLabels[found - known.begin()].second, source);
    }
  }
}

void read_roles(const JsonValue& entry, MapSource& source, Notes& notes) {
  const LevelSource& level = source.levels.front();
  const std::optional<JsonValue> semantics = entry.find("semantics");
  const bool labelled = semantics && !semantics->keys().empty();
  const bool srgb = entry.flag("isSRGB");
  if (labelled) read_semantics(*semantics, source, notes);
  if (!labelled && !srgb && level.mip == 0)
    notes.warn(entry.where(), "has no semantics, so it is kept as data");
  const std::string_view letters = level.swizzle.empty() ? kChannelLetters : level.swizzle;
  for (size_t c = 0; c < letters.size(); ++c) {
    Channel& channel = source.map.channels[c];
    channel.srgb = srgb && letters[c] != 'A' && channel.role != Role::opacity && channel.role != Role::unused;
    if (channel.srgb && !labelled) channel.role = Role::color;
  }
}

void read_weights(const JsonValue& weights, MapSource& source) {
  std::vector<Channel>& channels = source.map.channels;
  const size_t count = weights.is_array() ? weights.size() : 1;
  const bool swizzled = !source.levels.front().swizzle.empty();
  if (count != 1 && (swizzled ? count != channels.size() : count < 1 || count > 4)) {
    weights.expected("one number, or one for each of the texture's channels");
  }
  for (size_t c = 0; c < channels.size(); ++c) {
    const JsonValue weight = weights.is_array() ? weights.item(std::min(c, count - 1)) : weights;
    channels[c].loss_weight = static_cast<float>(weight.number(0, 1000));
  }
  source.entry.weight_count = static_cast<int>(count);
}

std::string read_block_format(const JsonValue& value) {
  const Words formats = {"none", "BC1", "BC2", "BC3", "BC4", "BC5", "BC6H", "BC6", "BC7"};
  const std::string_view format = formats[value.choice(formats)];
  return std::string(format == "none" ? "" : format == "BC6" ? "BC6H" : format);
}

// These two keys may be on the material too, as the default for its textures.
void read_shared_keys(const JsonValue& object, MapSource& source) {
  if (const auto value = object.find("normalConvention")) {
    const bool opengl = value->choice({"opengl", "directx", "gl", "dx"}) % 2 == 0;
    if (has_role(source.map.channels, Role::normal)) {
      source.map.normal_convention = opengl ? NormalConvention::opengl : NormalConvention::directx;
    }
  }
  if (const auto value = object.find("alphaCutoff")) {
    const auto cutoff = static_cast<float>(value->is_false() ? 0 : value->number(0, 1));
    source.cutoff_known = true;
    source.map.alpha_cutoff = cutoff > 0 ? std::optional(cutoff) : std::nullopt;
  }
}

void assume_convention(MapSource& source, const std::string& stem) {
  Map& map = source.map;
  if (!has_role(map.channels, Role::normal) || map.normal_convention != NormalConvention::none) return;
  const MapName name = parse_map_name(stem);
  if (!name.readings.empty()) map.normal_convention = name.readings.front().word.convention;
  if (map.normal_convention != NormalConvention::none) return;
  map.normal_convention = NormalConvention::opengl;
  source.convention_note = convention_note(Note::Kind::guess, source.entry.where, map.normal_convention,
                                           "it has no normalConvention");
}

MapSource read_entry(const JsonValue& entry, const JsonValue& material, Notes& notes) {
  check_keys(entry,
             {"fileName", "name", "isSRGB", "verticalFlip", "channelSwizzle", "firstChannel", "mipLevel",
              "lossFunctionScale", "bcFormat", "semantics", "normalConvention", "alphaCutoff", "plain",
              "keepBcn", "minPsnr", "modelImage"},
             notes);
  const JsonValue file = entry.at("fileName");
  if (file.text().empty()) file.expected("a file's name");
  const std::string stem = std::filesystem::path(with_forward_slashes(file.text())).stem().string();
  MapSource source = make_map_source(entry.text_or("name", stem), ImageSource(file.text()), {});
  source.entry.where = entry.where();
  LevelSource& level = source.levels.front();
  level.flip = entry.flag("verticalFlip");
  if (const auto value = entry.find("modelImage"))
    level.image.model_image = value->integer(0, kMaxInputFiles);
  if (const auto value = entry.find("mipLevel"))
    level.mip = static_cast<int>(value->integer(0, mip_count(kMaxImageSide, 1) - 1));
  if (!entry.text_or("channelSwizzle", "").empty()) {
    level.swizzle = channel_letters(entry.at("channelSwizzle"));
    source.map.channels.resize(level.swizzle.size());
  }
  read_roles(entry, source, notes);
  if (const auto value = entry.find("firstChannel")) source.entry.first_channel = value->integer(0, 15);
  if (const auto value = entry.find("lossFunctionScale")) read_weights(*value, source);
  if (const auto value = entry.find("bcFormat")) source.map.block_format = read_block_format(*value);
  if (const auto value = entry.find("minPsnr")) source.map.min_psnr = value->number(1, 100);
  source.map.plain = entry.flag("plain");
  source.map.keep_blocks = entry.flag("keepBcn");
  read_shared_keys(material, source);
  read_shared_keys(entry, source);
  if (level.mip == 0) assume_convention(source, stem);
  return source;
}

MapSource& texture_of_mip(const MapSource& mip, std::vector<MapSource>& textures) {
  const auto same_name = [&](const MapSource& top) { return top.map.name == mip.map.name; };
  const auto same_place = [&](const MapSource& top) {
    return mip.entry.first_channel && top.entry.first_channel == mip.entry.first_channel;
  };
  const auto same_stem = [&](const MapSource& top) {
    return name_without_mip(top.map.name) == name_without_mip(mip.map.name);
  };
  auto found = std::find_if(textures.begin(), textures.end(), same_name);
  if (found == textures.end()) found = std::find_if(textures.begin(), textures.end(), same_place);
  if (found == textures.end()) found = std::find_if(textures.begin(), textures.end(), same_stem);
  if (found != textures.end()) return *found;
  if (textures.size() == 1) return textures.front();
  refuse(mip.entry.where + ".name", "expected the name of the texture at mipLevel 0 that this is a mip of");
}

void attach_mip(const MapSource& mip, MapSource& texture) {
  const LevelSource& level = mip.levels.front();
  std::string& top_swizzle = texture.levels.front().swizzle;
  if (top_swizzle.empty() && !level.swizzle.empty()) {
    top_swizzle = kChannelLetters.substr(0, level.swizzle.size());
    texture.map.channels.resize(top_swizzle.size());
  }
  if (!level.swizzle.empty() && level.swizzle.size() != top_swizzle.size()) {
    refuse(mip.entry.where + ".channelSwizzle",
           fmt::format("expected {} letters, as at mipLevel 0", top_swizzle.size()));
  }
  add_level(texture, level);
}

void read_textures(const JsonValue& object, MaterialSource& material, Notes& notes) {
  const JsonValue textures = object.at("textures");
  if (textures.size() == 0 || textures.size() > kMaxEntries)
    textures.expected(fmt::format("1 to {} textures", kMaxEntries));
  std::vector<MapSource> mips;
  for (const JsonValue& entry : textures.items()) {
    MapSource source = read_entry(entry, object, notes);
    (source.levels.front().mip == 0 ? material.maps : mips).push_back(std::move(source));
  }
  for (const MapSource& mip : mips) attach_mip(mip, texture_of_mip(mip, material.maps));
}

void read_wrap(const JsonValue& wrap, MaterialSource& material) {
  if (wrap.is_array() && wrap.size() != 2) wrap.expected("one wrap mode, or two: across and down");
  for (size_t axis = 0; axis < 2; ++axis) {
    const bool repeats = (wrap.is_array() ? wrap.item(axis) : wrap).choice({"clamp", "repeat"}) == 1;
    material.wrap[axis] = repeats ? Wrap::repeat : Wrap::clamp;
  }
}

MaterialSource read_material(const JsonValue& object, const std::string& default_name, Notes& notes) {
  check_keys(object,
             {"textures", "width", "height", "name", "wrap", "bpp", "psnr", "discardHidden",
              "normalConvention", "alphaCutoff", "materials"},
             notes);
  MaterialSource material;
  material.name = object.text_or("name", default_name);
  if (const auto value = object.find("width"))
    material.width = static_cast<int>(value->integer(1, kMaxImageSide));
  if (const auto value = object.find("height"))
    material.height = static_cast<int>(value->integer(1, kMaxImageSide));
  if (const auto value = object.find("wrap")) read_wrap(*value, material);
  if (const auto value = object.find("bpp")) material.bpp = value->number(1, 24);
  if (const auto value = object.find("psnr")) material.psnr = value->number(1, 100);
  if (material.bpp && material.psnr) refuse(object.where(), "expected \"bpp\" or \"psnr\", not both");
  material.discard_hidden = object.flag("discardHidden");
  read_textures(object, material, notes);
  return material;
}

}  // namespace

std::vector<MaterialSource> parse_manifest(Bytes bytes, const std::string& file,
                                           const std::string& default_name, Notes& notes) {
  const JsonValue root = JsonValue::parse(bytes, file, notes);
  if (root.find("asset"))
    refuse(file, "is a glTF model, not a manifest; give it as a file that ends in .gltf");
  const std::optional<JsonValue> list = root.find("materials");
  if (!list) return {read_material(root, default_name, notes)};
  for (const std::string& key : root.keys()) {
    if (key != "materials" && !JsonValue::is_remark(key))
      refuse(file, fmt::format("expected \"{}\" inside an item of \"materials\", not beside it", key));
  }
  if (list->size() == 0) list->expected("at least one material");
  std::vector<MaterialSource> materials;
  for (const JsonValue& object : list->items())
    materials.push_back(read_material(object, default_name, notes));
  return materials;
}

}  // namespace weft
