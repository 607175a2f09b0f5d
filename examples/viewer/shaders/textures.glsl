// Modes 1 and 2: ordinary textures.
vec4 read_slot(sampler2D image, Slot slot, Footprint at) { return textureGrad(image, at.uv, at.dx, at.dy); }

#include "samplers.glsl"
