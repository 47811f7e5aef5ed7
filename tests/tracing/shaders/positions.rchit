#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing_position_fetch : require
#include "closest.glsl"

void main() {
  noteHit();
  for (int i = 0; i < 3; ++i) hit.positions[i] = gl_HitTriangleVertexPositionsEXT[i];
}
