#version 460
// Moves one cluster's vertices, and writes the record that instantiates its template with them.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 64) in;

// VkClusterAccelerationStructureInstantiateClusterInfoNV
struct Instantiation {
  uint clusterIdOffset;
  uint geometryIndexOffset;
  uvec2 clusterTemplateAddress;
  uvec2 startAddress;
  uvec2 strideInBytes;
};

layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Vertices { vec3 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Addresses { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Instantiations { Instantiation at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Count { uint value; };

layout(push_constant, scalar) uniform Frame {
  Vertices rest;
  Vertices moved;
  Addresses templates;
  Instantiations records;
  Count count;
  float time;
  float height;
};

void main() {
  vec3 vertex = rest.at[gl_GlobalInvocationID.x];
  moved.at[gl_GlobalInvocationID.x] = vec3(vertex.xy, height * sin(8.0 * vertex.x + time));
  if (gl_LocalInvocationIndex != 0) return;

  uint cluster = gl_WorkGroupID.x;
  uvec2 first = uvec2(moved);
  uint carry;
  first.x = uaddCarry(first.x, 12 * gl_GlobalInvocationID.x, carry);
  records.at[cluster] = Instantiation(0, 0, templates.at[cluster], first + uvec2(0, carry), uvec2(12, 0));
  if (cluster == 0) count.value = gl_NumWorkGroups.x;
}
