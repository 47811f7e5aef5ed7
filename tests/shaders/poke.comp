#version 460
// Stores a word, with nothing but push constants.
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint stored; };
layout(push_constant) uniform Poke {
  Word target;
  uint value;
};

void main() { target.stored = value; }
