// What every fragment shader starts with. The structs are those of scene.h.
#extension GL_EXT_control_flow_attributes : require
#include "frame.glsl"

const int kColor = 0, kNormal = 1, kMetalRough = 2, kOcclusion = 3, kEmissive = 4, kSlots = 5;
const uint kRepeat = 0u, kMirror = 1u;

struct Slot {
  vec4 to_u;
  vec4 to_v;
  uvec4 channels;
  uvec2 wrap;
  uint uv_set;
  int image;
  int file;
  uint gpu_offset;
  bool inverts_green;
  bool is_used;
};

layout(std140, binding = 1) uniform Material {
  vec4 color;
  vec3 emissive;
  float cutoff;
  float metalness;
  float roughness;
  float normal_scale;
  float occlusion_strength;
  Slot slots[kSlots];
} material;

// Where a pixel reads a texture, and how that changes across and down the screen.
struct Footprint {
  vec2 uv;
  vec2 dx;
  vec2 dy;
};

// Mirroring is this, and then clamping.
vec2 unmirrored(vec2 uv, uvec2 wrap) { return mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(wrap, uvec2(kMirror))); }
