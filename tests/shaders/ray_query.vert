#version 460
// The query is in a function of its own, so that the layer must follow a call to find it.
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : require

layout(push_constant) uniform View { uvec2 scene; };

bool isBlocked() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, accelerationStructureEXT(scene), 0, 0xFF, vec3(0), 0, vec3(0, 0, 1), 1);
  return rayQueryProceedEXT(query);
}

void main() { gl_Position = vec4(isBlocked()); }
