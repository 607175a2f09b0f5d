#include "scene/weft_file.h"

#include <weft/gpu.h>

#include "files.h"

namespace viewer {

WeftFile::WeftFile(std::filesystem::path file) : path(std::move(file)), bytes_(read_file(path)) {
  weft_material* opened = nullptr;
  weft_error error;
  if (weft_open(bytes_.data(), bytes_.size(), WEFT_TARGET_BEST, &opened, &error) != WEFT_OK)
    throw std::runtime_error(path.string() + ": " + error.message);
  material_.reset(opened);
  weft_get_material_info(opened, &info);
}

WeftFile::Found WeftFile::find(weft_role role, const std::set<std::string>& other_maps) const {
  Found found;
  for (uint32_t index = 0; index < info.map_count && found.channels.empty(); ++index) {
    weft_map_info map;
    weft_get_map_info(material_.get(), index, &map);
    if (other_maps.contains(map.name)) continue;
    found.is_directx = map.normal_convention == WEFT_NORMAL_DIRECTX;
    for (uint32_t c = map.first_channel; c < map.first_channel + map.channel_count; ++c) {
      weft_channel_info channel;
      weft_get_channel_info(material_.get(), c, &channel);
      if (channel.role == role) found.channels.push_back(c);
    }
  }
  return found;
}

void WeftFile::add_slot(SlotIndex slot, const std::set<std::string>& other_maps) {
  constexpr uint32_t kOne = WEFT_CHANNEL_ONE;
  const auto role = [&](weft_role wanted) { return find(wanted, other_maps); };
  if (slot == kColor || slot == kEmissive) {
    const Found rgb = role(slot == kColor ? WEFT_ROLE_COLOR : WEFT_ROLE_EMISSIVE);
    textures[slot] = {
        WEFT_BLOCK_BC7, 1, {rgb[0], rgb[1], rgb[2], slot == kColor ? role(WEFT_ROLE_OPACITY)[0] : kOne}};
  } else if (slot == kNormal) {
    const Found normal = role(WEFT_ROLE_NORMAL);
    textures[slot] = {WEFT_BLOCK_BC5, 0, {normal[0], normal[1], kOne, kOne}};
    inverts_green[slot] = normal.is_directx;
  } else if (slot == kMetalRough) {
    inverts_green[slot] = !role(WEFT_ROLE_GLOSS).channels.empty();
    const Found green = role(inverts_green[slot] ? WEFT_ROLE_GLOSS : WEFT_ROLE_ROUGHNESS);
    textures[slot] = {
        WEFT_BLOCK_BC7, 0, {role(WEFT_ROLE_OCCLUSION)[0], green[0], role(WEFT_ROLE_METALNESS)[0], kOne}};
  } else {
    textures[slot] = {WEFT_BLOCK_BC4, 0, {role(WEFT_ROLE_OCCLUSION)[0], kOne, kOne, kOne}};
  }
  if (has(kMetalRough)) textures[kOcclusion] = {};
}

size_t WeftFile::append_gpu_buffer(std::vector<std::byte>* bytes) const {
  constexpr uint32_t kContents = WEFT_LAYOUT_BIT(WEFT_LAYOUT_DOT4);
  size_t size = 0;
  weft_status status = weft_write_gpu_buffer(material_.get(), kContents, 0, nullptr, 0, &size);
  // The next material must start at a multiple of 64.
  const size_t padded = (size + 63) / 64 * 64;
  if (status == WEFT_OK && bytes != nullptr) {
    bytes->resize(bytes->size() + padded);
    status =
        weft_write_gpu_buffer(material_.get(), kContents, 0, &(*bytes)[bytes->size() - padded], size, &size);
  }
  if (status != WEFT_OK) throw std::runtime_error(path.string() + ": " + weft_status_name(status));
  return padded;
}

}  // namespace viewer
