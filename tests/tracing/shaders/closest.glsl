#include "hit.glsl"

layout(location = 0) rayPayloadInEXT Hit hit;
layout(shaderRecordEXT, std430) buffer Record { uint group; };
hitAttributeEXT vec2 barycentrics;

void noteHit() {
  hit.distance = gl_HitTEXT;
  hit.barycentrics = barycentrics;
  hit.front = uint(gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT);
  hit.group = group;
  hit.identity =
      Identity(gl_InstanceID, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID, gl_ClusterIDNV);
}
