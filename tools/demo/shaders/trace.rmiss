#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT int met;

void main() { met = -2; }  // -1 is a hit on geometry that is not a cluster.
