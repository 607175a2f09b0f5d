// The C API: argument checks, and nothing else.
#include <cstdio>
#include <cstdlib>
#include <new>

#include "decoder/api/open_material.h"
#include "formats/container/reader.h"
#include "weft/decoder.h"

using namespace weft;
using decoder::report;

namespace {

static_assert(WEFT_MAX_CHANNELS == container::kMaxChannels);

weft_status status_of(container::Fault fault) {
  switch (fault) {
    case container::Fault::none:
      return WEFT_OK;
    case container::Fault::not_weft:
      return WEFT_ERROR_NOT_WEFT;
    case container::Fault::truncated:
      return WEFT_ERROR_TRUNCATED;
    case container::Fault::unsupported:
      return WEFT_ERROR_UNSUPPORTED_FILE;
    default:
      return WEFT_ERROR_DAMAGED;
  }
}

weft_status load_material(weft_material& material, weft_error* error) {
  container::Model& model = material.runtime.model;
  if (const container::Result result = container::read_model(material.sections, model); !result.ok())
    return report(result, error);
  if (const size_t size = material.runtime.lay_out(decoder::kernel_for(material.target)); size > 0) {
    material.prepared = static_cast<uint8_t*>(std::malloc(size));
    if (material.prepared == nullptr) return report(WEFT_ERROR_OUT_OF_MEMORY, "out of memory", error);
    material.runtime.prepare(material.prepared);
  }
  std::copy(model.name.begin(), model.name.end(), material.name.begin());
  for (int m = 0; m < model.maps.count; ++m) {
    std::copy(model.maps[m].name.begin(), model.maps[m].name.end(), material.map_names[m].begin());
  }
  return report(WEFT_OK, "", error);
}

bool within(uint32_t first, uint32_t count, uint32_t limit) {
  return first <= limit && count <= limit - first;
}

template <size_t N>
const char* name_of(const std::array<const char*, N>& names, unsigned index) {
  return index < N ? names[index] : "unknown";
}

}  // namespace

weft_status decoder::report(weft_status status, const char* reason, weft_error* error) {
  if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", reason);
  return status;
}

weft_status decoder::report(const container::Result& result, weft_error* error) {
  return report(status_of(result.fault), result.reason.data(), error);
}

weft_status decoder::open_material(const void* data, size_t size, ReadSections read_sections,
                                   weft_target target, weft_material** material, weft_error* error) {
  if (material != nullptr) *material = nullptr;
  if (material == nullptr || (data == nullptr && size > 0)) {
    return report(WEFT_ERROR_INVALID_ARGUMENT, "a pointer is null", error);
  }
  if (!decoder::target_supported(target)) {
    return report(WEFT_ERROR_UNSUPPORTED_TARGET, "this processor or build lacks the target", error);
  }
  // malloc, so that a C program need not link the C++ library for operator new.
  void* memory = std::malloc(sizeof(weft_material));
  if (memory == nullptr) return report(WEFT_ERROR_OUT_OF_MEMORY, "out of memory", error);
  auto* opened = new (memory) weft_material;
  opened->target = target == WEFT_TARGET_BEST ? decoder::best_target() : target;
  weft_status status =
      report(read_sections({static_cast<const uint8_t*>(data), size}, opened->sections), error);
  if (status == WEFT_OK) status = load_material(*opened, error);
  if (status == WEFT_OK) {
    *material = opened;
  } else {
    weft_close(opened);
  }
  return status;
}

weft_status weft_open(const void* data, size_t size, weft_target target, weft_material** material,
                      weft_error* error) {
  return decoder::open_material(data, size, container::read_sections, target, material, error);
}

void weft_close(weft_material* material) {
  if (material != nullptr) std::free(material->prepared);
  std::free(material);
}

weft_status weft_get_material_info(const weft_material* material, weft_material_info* info) {
  if (material == nullptr || info == nullptr) return WEFT_ERROR_INVALID_ARGUMENT;
  const container::Model& model = material->runtime.model;
  info->name = material->name.data();
  info->width = model.width;
  info->height = model.height;
  info->mip_count = model.mip_count();
  info->map_count = model.maps.count;
  info->channel_count = model.channels.count;
  info->wrap_x = model.repeats[0] ? WEFT_WRAP_REPEAT : WEFT_WRAP_CLAMP;
  info->wrap_y = model.repeats[1] ? WEFT_WRAP_REPEAT : WEFT_WRAP_CLAMP;
  info->psnr = model.psnr;
  return WEFT_OK;
}

weft_status weft_get_map_info(const weft_material* material, uint32_t map, weft_map_info* info) {
  if (material == nullptr || info == nullptr) return WEFT_ERROR_INVALID_ARGUMENT;
  const container::Model& model = material->runtime.model;
  if (!within(map, 1, model.maps.count)) return WEFT_ERROR_OUT_OF_RANGE;
  const container::StoredMap& found = model.maps.items[map];
  info->name = material->map_names[map].data();
  info->first_channel = model.first_channel(static_cast<int>(map));
  info->channel_count = found.channels;
  info->source_format = static_cast<uint32_t>(found.source_type);
  info->normal_convention = found.normal_convention;
  info->block_format = found.block_format;
  info->alpha_cutoff = found.alpha_cutoff;
  info->psnr = found.psnr;
  return WEFT_OK;
}

weft_status weft_get_channel_info(const weft_material* material, uint32_t channel, weft_channel_info* info) {
  if (material == nullptr || info == nullptr) return WEFT_ERROR_INVALID_ARGUMENT;
  const container::Model& model = material->runtime.model;
  if (!within(channel, 1, model.channels.count)) return WEFT_ERROR_OUT_OF_RANGE;
  const container::StoredChannel& found = model.channels.items[channel];
  info->role = found.role;
  info->is_srgb = found.srgb ? 1 : 0;
  info->storage = static_cast<uint32_t>(found.storage);
  info->min_value = found.value(found.min_code);
  info->max_value = found.value(found.max_code);
  return WEFT_OK;
}

weft_status weft_get_mip_region(const weft_material* material, uint32_t mip, weft_region* region) {
  if (material == nullptr || region == nullptr) return WEFT_ERROR_INVALID_ARGUMENT;
  const container::Model& model = material->runtime.model;
  if (!within(mip, 1, model.mip_count())) return WEFT_ERROR_OUT_OF_RANGE;
  *region = {};
  region->mip = mip;
  region->width = model.mip_width(static_cast<int>(mip));
  region->height = model.mip_height(static_cast<int>(mip));
  region->channel_count = model.channels.count;
  return WEFT_OK;
}

weft_status weft_decode(const weft_material* material, const weft_region* region, weft_format format,
                        void* out, size_t row_stride, size_t out_size) {
  if (region == nullptr || out == nullptr || static_cast<unsigned>(format) > WEFT_FORMAT_F32) {
    return WEFT_ERROR_INVALID_ARGUMENT;
  }
  weft_region whole;
  if (const weft_status status = weft_get_mip_region(material, region->mip, &whole); status != WEFT_OK)
    return status;
  if (!within(region->x, region->width, whole.width) || !within(region->y, region->height, whole.height) ||
      !within(region->first_channel, region->channel_count, whole.channel_count)) {
    return WEFT_ERROR_OUT_OF_RANGE;
  }
  if (!material->runtime.model.has_mip(static_cast<int>(region->mip))) return WEFT_ERROR_NOT_LOADED;
  const size_t row_bytes = decoder::format_bytes(format) * region->width * region->channel_count;
  if (row_bytes == 0 || region->height == 0) return WEFT_OK;
  if (row_stride == 0) row_stride = row_bytes;
  if (row_stride < row_bytes) return WEFT_ERROR_INVALID_ARGUMENT;
  // Divided, because a stride times a height could wrap.
  if (out_size < row_bytes || (out_size - row_bytes) / row_stride < region->height - 1) {
    return WEFT_ERROR_BUFFER_TOO_SMALL;
  }
  decoder::decode_region(material->runtime, *region, format, static_cast<uint8_t*>(out), row_stride);
  return WEFT_OK;
}

weft_status weft_decode_texel(const weft_material* material, uint32_t mip, uint32_t x, uint32_t y,
                              weft_format format, void* out, size_t out_size) {
  if (material == nullptr) return WEFT_ERROR_INVALID_ARGUMENT;
  const weft_region region{mip, x, y, 1, 1, 0, static_cast<uint32_t>(material->runtime.model.channels.count)};
  return weft_decode(material, &region, format, out, 0, out_size);
}

weft_target weft_get_target(const weft_material* material) {
  return material == nullptr ? WEFT_TARGET_BEST : material->target;
}

int weft_target_supported(weft_target target) { return decoder::target_supported(target) ? 1 : 0; }

const char* weft_target_name(weft_target target) {
  static constexpr std::array kNames{"best", "scalar", "avx2", "avx512-vnni", "neon", "neon-dot"};
  return name_of(kNames, target);
}

const char* weft_status_name(weft_status status) {
  static constexpr std::array kNames{"ok",
                                     "invalid argument",
                                     "out of range",
                                     "buffer too small",
                                     "out of memory",
                                     "not a .weft file",
                                     "truncated",
                                     "damaged",
                                     "unsupported file",
                                     "unsupported target",
                                     "not loaded"};
  return name_of(kNames, status);
}
