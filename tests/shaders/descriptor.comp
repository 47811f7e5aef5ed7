#version 460

layout(binding = 0, std430) buffer Word { uint stored; };
layout(push_constant) uniform Poke { uint value; };

void main() { stored = value; }
