// FrameUniforms, in renderer.cpp.
layout(std140, binding = 0) uniform Frame {
  mat4 to_clip;
  vec3 eye;
  uint number;  // Among the frames that are being averaged.
  vec3 to_light;
  bool stochastic;
  int divider;  // The column between the halves of a split screen, or -1.
} frame;
