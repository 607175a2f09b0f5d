// Mode 4: pages in an atlas. See on_demand_mode.cpp.
const uint kPageContent = 56u;

struct FilePages {
  uint width;
  uint height;
  uint mip_count;
  uint first_pages[16];
};

layout(std430, binding = 7) readonly buffer Files { FilePages files[]; };
layout(std430, binding = 8) readonly buffer Table { uint table[]; };
layout(std430, binding = 9) writeonly buffer Touched { uint touched[]; };

// A bilinear sample of `mip`, or of the first coarser mip whose page is there. The last always is.
vec4 read_mip(sampler2D atlas, Slot slot, vec2 uv, uint mip) {
  uint entry = 0u;
  vec2 within = vec2(0.0);
  for (; entry == 0u && mip < files[slot.file].mip_count; ++mip) {
    uvec2 size = max(uvec2(files[slot.file].width, files[slot.file].height) >> mip, 1u);
    // Borders hold what repeating would read, so clamping must keep off them.
    vec2 texel = mix(clamp(uv * size, vec2(0.5), size - 0.5), fract(uv) * size, equal(slot.wrap, uvec2(kRepeat)));
    uvec2 page = min(uvec2(texel), size - 1u) / kPageContent;
    uint index = files[slot.file].first_pages[mip] + page.y * ((size.x + kPageContent - 1u) / kPageContent) + page.x;
    touched[index] = 1u;
    entry = table[index];
    within = texel - page * kPageContent;
  }
  return textureLod(atlas, (vec2(entry & 0xffffu, entry >> 16) + within) / textureSize(atlas, 0), 0.0);
}

vec4 read_slot(sampler2D atlas, Slot slot, Footprint at) {
  vec2 size = vec2(files[slot.file].width, files[slot.file].height);
  float lod = log2(max(max(length(at.dx * size), length(at.dy * size)), 1.0));
  lod = min(lod, float(files[slot.file].mip_count - 1u));
  vec2 uv = unmirrored(at.uv, slot.wrap);
  vec4 texel = read_mip(atlas, slot, uv, uint(lod));
  if (fract(lod) > 0.0) texel = mix(texel, read_mip(atlas, slot, uv, uint(lod) + 1u), fract(lod));
  return texel;
}

#include "samplers.glsl"
