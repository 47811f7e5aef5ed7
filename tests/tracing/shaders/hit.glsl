// What the tests learn of each ray. Hit is in tracers.h too.
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_NV_cluster_acceleration_structure : require

struct Identity {
  int instance, customIndex, geometry, primitive, cluster;
};

struct Hit {
  float distance;  // -1 for a miss.
  vec2 barycentrics;
  uint front;
  uint group;
  Identity identity;
  vec3 positions[3];
  // The nearest candidate that was accepted.
  float candidateDistance;
  Identity candidate;
};

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Hits { Hit at[]; };
layout(push_constant) uniform View {
  uvec2 scene;
  Hits hits;
};

const uint kSide = 64;

Hit noHit() {
  const Identity none = Identity(0, 0, 0, 0, 0);
  return Hit(-1, vec2(0), 0, 0, none, vec3[](vec3(0), vec3(0), vec3(0)), 1e9, none);
}

vec3 originOf(uint ray) { return vec3((vec2(ray % kSide, ray / kSide) + vec2(0.4371, 0.6113)) / kSide, 8); }
uint flagsOf(uint ray) { return ray % 3 == 0 ? gl_RayFlagsCullBackFacingTrianglesEXT : 0; }
bool isCutOut(vec2 barycentrics) { return barycentrics.x < 0.25; }
