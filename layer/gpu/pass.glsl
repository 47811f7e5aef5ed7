// The start of every injected shader: its arguments' address, its place in the grid, and raw memory access.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_control_flow_attributes : require

#include "gpu/pass.h"

layout(local_size_x = kGroupSize) in;
layout(constant_id = 0) const uint kWindow = 0u;
layout(constant_id = 1) const uint kVariant = 0u;
layout(constant_id = 2) const bool kRunsOnCpu = false;

const uint kNone = 0xFFFFFFFFu;

uint laneIndex() { return gl_LocalInvocationID.x; }
uint groupIndex() { return gl_WorkGroupID.x % (1u << kGroupBits); }
uint groupCount() { return gl_NumWorkGroups.x; }
uint threadIndex() { return groupIndex() * kGroupSize + laneIndex(); }
uint threadCount() { return groupCount() * kGroupSize; }

/// llvmpipe makes a load whose address is the same in every lane even in a branch that no lane takes, which would
/// defeat every guard. Adding a zero that it cannot see through makes the address differ by lane, and the load masked.
uint64_t perLane(uint64_t address) {
  return kRunsOnCpu ? address + (laneIndex() & (gl_NumWorkGroups.y - 1u)) : address;
}

/// The same in every lane, which makes llvmpipe's code far smaller. What is read through it must always be there.
uint64_t uniformArgumentAddress() {
  uint base = gl_WorkGroupID.z << kBaseBits | gl_WorkGroupID.y;
  uint high = kWindow << kWindowShift - 32u | gl_WorkGroupID.x >> kGroupBits << kHighShift - 32u;
  return packUint2x32(uvec2(0u, high)) | uint64_t(base) << kArgumentShift;
}

uint64_t argumentAddress() { return perLane(uniformArgumentAddress()); }

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, std430, buffer_reference_align = 4) coherent buffer SharedWord { uint value; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pair { uvec2 value; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quad { uvec4 value; };

uint64_t element(uint64_t array, uint index, uint stride) { return perLane(array) + uint64_t(index) * stride; }
bool isAligned(uint64_t value, uint alignment) { return (uint(value) & (alignment - 1u)) == 0u; }

// These need only 4-byte alignment, which is all that programs' arrays can be trusted to have.
uint loadWord(uint64_t address) { return Word(perLane(address)).value; }
void storeWord(uint64_t address, uint value) { Word(address).value = value; }
uint64_t loadAddress(uint64_t address) { return packUint2x32(uvec2(loadWord(address), loadWord(address + 4u))); }

void storeAddress(uint64_t address, uint64_t value) {
  storeWord(address, uint(value));
  storeWord(address + 4u, uint(value >> 32u));
}

uvec4 loadQuad(uint64_t address) {
  if (isAligned(address, 16u)) return Quad(perLane(address)).value;
  return uvec4(loadWord(address), loadWord(address + 4u), loadWord(address + 8u), loadWord(address + 12u));
}

/// Loads 1, 2 or 4 bytes at any alignment, touching only words that hold at least one of them.
uint loadBytes(uint64_t address, uint size) {
  uint skipped = uint(address) & 3u;
  uint64_t word = address - skipped;
  uint value = loadWord(word) >> (8u * skipped);
  if (skipped + size > 4u) value |= loadWord(word + 4u) << (32u - 8u * skipped);
  return size == 4u ? value : value & ((1u << (8u * size)) - 1u);
}
