// Reads each slot from a texture of its own, with read_slot.
layout(binding = 2) uniform sampler2D color_texture;
layout(binding = 3) uniform sampler2D normal_texture;
layout(binding = 4) uniform sampler2D metal_rough_texture;
layout(binding = 5) uniform sampler2D occlusion_texture;
layout(binding = 6) uniform sampler2D emissive_texture;

#define READ(s, image) \
  if (material.slots[s].is_used) texels[s] = read_slot(image, material.slots[s], at[s])

void read_slots(Footprint at[kSlots], inout vec4 texels[kSlots]) {
  READ(kColor, color_texture);
  READ(kNormal, normal_texture);
  READ(kMetalRough, metal_rough_texture);
  READ(kOcclusion, occlusion_texture);
  READ(kEmissive, emissive_texture);
}
