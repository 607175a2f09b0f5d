// Averages the frames of a still view, in place of an engine's temporal filter, and maps light to sRGB.
#include "frame.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1, rgba16f) uniform readonly image2D latest;
layout(binding = 2, rgba32f) uniform image2D history;
layout(binding = 3, rgba8) uniform writeonly image2D picture;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
  vec3 light = imageLoad(latest, pixel).rgb;
  if (frame.number > 0u) light = mix(imageLoad(history, pixel).rgb, light, 1.0 / float(frame.number + 1u));
  imageStore(history, pixel, vec4(light, 1.0));
  vec3 shown = 1.0 - exp(-1.5 * light);
  shown = mix(12.92 * shown, 1.055 * pow(shown, vec3(1.0 / 2.4)) - 0.055, greaterThan(shown, vec3(0.0031308)));
  imageStore(picture, pixel, vec4(pixel.x == frame.divider ? vec3(1.0) : shown, 1.0));
}
