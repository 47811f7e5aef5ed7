#version 460
// As the demo's ray tracing pipeline: -2 for a miss, and otherwise the cluster ID.
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require
#extension GL_NV_cluster_acceleration_structure : require

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Image { int pixels[]; };
layout(push_constant) uniform View {
  uvec2 scene;
  Image image;
};

void main() {
  vec2 place = (vec2(gl_WorkGroupID.xy) + 0.5) / vec2(gl_NumWorkGroups.xy);
  rayQueryEXT query;
  rayQueryInitializeEXT(query, accelerationStructureEXT(scene), gl_RayFlagsOpaqueEXT, 0xFF, vec3(place, 2), 0,
                        vec3(0, 0, -1), 4);
  while (rayQueryProceedEXT(query)) {}
  bool hit = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
  image.pixels[gl_WorkGroupID.x] = hit ? rayQueryGetIntersectionClusterIdNV(query, true) : -2;
}
