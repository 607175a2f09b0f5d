#include "frame.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec4 uvs;
layout(location = 4) in vec4 color;

layout(location = 0) out Surface {
  vec3 position;
  vec3 normal;
  vec4 tangent;
  vec4 uvs;
  vec4 color;
} surface;

void main() {
  surface.position = position;
  surface.normal = normal;
  surface.tangent = tangent;
  surface.uvs = uvs;
  surface.color = color;
  gl_Position = frame.to_clip * vec4(position, 1.0);
}
