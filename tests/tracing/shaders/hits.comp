#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
#include "hit.glsl"

layout(local_size_x = kSide) in;
// Traced if the address is 0.
layout(binding = 0) uniform accelerationStructureEXT bound;

#define IDENTITY(committed)                                                     \
  Identity(rayQueryGetIntersectionInstanceIdEXT(query, committed),              \
           rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed),     \
           rayQueryGetIntersectionGeometryIndexEXT(query, committed),           \
           rayQueryGetIntersectionPrimitiveIndexEXT(query, committed),          \
           rayQueryGetIntersectionClusterIdNV(query, committed))

void main() {
  uint ray = gl_GlobalInvocationID.x;
  Hit hit = noHit();
  rayQueryEXT query;
  if (scene == uvec2(0)) {
    rayQueryInitializeEXT(query, bound, flagsOf(ray), 0xFF, originOf(ray), 0, vec3(0, 0, -1), 16);
  } else {
    rayQueryInitializeEXT(query, accelerationStructureEXT(scene), flagsOf(ray), 0xFF, originOf(ray), 0,
                          vec3(0, 0, -1), 16);
  }
  while (rayQueryProceedEXT(query)) {
    if (isCutOut(rayQueryGetIntersectionBarycentricsEXT(query, false))) continue;
    hit.candidateDistance = rayQueryGetIntersectionTEXT(query, false);
    hit.candidate = IDENTITY(false);
    rayQueryConfirmIntersectionEXT(query);
  }
  if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
    hit.distance = rayQueryGetIntersectionTEXT(query, true);
    hit.barycentrics = rayQueryGetIntersectionBarycentricsEXT(query, true);
    hit.front = uint(rayQueryGetIntersectionFrontFaceEXT(query, true));
    hit.identity = IDENTITY(true);
    hit.group = rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, true) + hit.identity.geometry;
    rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, hit.positions);
  }
  hits.at[ray] = hit;
}
