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

// Jobs are dealt out in contiguous shares, so that what a thread has looked up for one mostly serves the next.

/// The first job and the end of the share of one of `teams`, each of which does `perRound` jobs at a time.
uvec2 shareOf(uint jobs, uint perRound, uint team, uint teams) {
  uint each = ((max(jobs, 1u) - 1u) / (teams * perRound) + 1u) * perRound;
  return uvec2(min(u64vec2(team, team + 1u) * each, u64vec2(jobs)));
}

/// For a loop with barriers, which the workgroup goes through together.
uvec2 groupShareOf(uint jobs) { return shareOf(jobs, kGroupSize, groupIndex(), groupCount()); }

/// Without barriers, llvmpipe runs eight lanes to their end before the next eight, so those are a team of their own.
uint teamSize() { return kRunsOnCpu ? 8u : kGroupSize; }

/// A thread's next job, and how many it has left.
struct Turns {
  uint job;
  uint left;
};

Turns turnsOf(uint jobs, uint thread) {
  uvec2 share = shareOf(jobs, teamSize(), thread / teamSize(), threadCount() / teamSize());
  uint lane = thread % teamSize();
  return Turns(share.x + lane, (share.y - share.x + teamSize() - 1u - lane) / teamSize());
}

Turns turnsOf(uint jobs) { return turnsOf(jobs, threadIndex()); }
Turns nextTurn(Turns turns) { return Turns(turns.job + teamSize(), turns.left - 1u); }

// Worked out before any branch: in one that only a given lane takes, Mesa would replace the index by a constant.
uint hiddenZero = gl_LocalInvocationID.x & (gl_NumWorkGroups.y - 1u);

/// llvmpipe makes a load whose address is the same in every lane even in a branch that no lane takes, which would
/// defeat every guard. Adding a zero that it cannot see through makes the address differ by lane, and the load masked.
uint64_t perLane(uint64_t address) { return kRunsOnCpu ? address + hiddenZero : address; }

/// The same in every lane, which makes llvmpipe's code far smaller. What is read through it must always be there.
uint64_t uniformArgumentAddress() {
  uint base = gl_WorkGroupID.z << kBaseBits | gl_WorkGroupID.y;
  uint high = kWindow << kWindowShift - 32u | gl_WorkGroupID.x >> kGroupBits << kHighShift - 32u;
  return packUint2x32(uvec2(0u, high)) | uint64_t(base) << kArgumentShift;
}

uint64_t argumentAddress() { return perLane(uniformArgumentAddress()); }

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, std430, buffer_reference_align = 4) coherent buffer SharedWord { uint value; };
// llvmpipe moves each component of each lane by itself, so wide components halve its code and its time.
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Long { uint64_t value; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer TwoLongs { u64vec2 value; };

uint64_t element(uint64_t array, uint index, uint stride) { return perLane(array) + uint64_t(index) * stride; }
bool isAligned(uint64_t value, uint alignment) { return (uint(value) & (alignment - 1u)) == 0u; }

// These need the alignment of their size.
uvec2 loadPair(uint64_t address) { return unpackUint2x32(Long(address).value); }
void storePair(uint64_t address, uvec2 value) { Long(address).value = packUint2x32(value); }

uvec4 loadAlignedQuad(uint64_t address) {
  u64vec2 halves = TwoLongs(address).value;
  return uvec4(unpackUint2x32(halves.x), unpackUint2x32(halves.y));
}

void storeQuad(uint64_t address, uvec4 value) {
  TwoLongs(address).value = u64vec2(packUint2x32(value.xy), packUint2x32(value.zw));
}

// These need only 4-byte alignment, which is all that programs' arrays can be trusted to have.
uint loadWord(uint64_t address) { return Word(perLane(address)).value; }
void storeWord(uint64_t address, uint value) { Word(address).value = value; }
uint64_t loadAddress(uint64_t address) { return packUint2x32(uvec2(loadWord(address), loadWord(address + 4u))); }

void storeAddress(uint64_t address, uint64_t value) {
  storeWord(address, uint(value));
  storeWord(address + 4u, uint(value >> 32u));
}

uvec4 loadQuad(uint64_t address) {
  if (!kRunsOnCpu && isAligned(address, 16u)) return loadAlignedQuad(address);
  if (isAligned(address, 8u)) return uvec4(loadPair(perLane(address)), loadPair(perLane(address) + 8u));
  uvec4 words = uvec4(0u);
  [[dont_unroll]] for (uint offset = 0u; offset < 16u; offset += 4u) words = uvec4(words.yzw, loadWord(address + offset));
  return words;
}

/// Loads 1, 2 or 4 bytes at any alignment, touching only words that hold at least one of them.
uint loadBytes(uint64_t address, uint size) {
  uint skipped = uint(address) & 3u;
  uint64_t word = address - skipped;
  uint value = loadWord(word) >> (8u * skipped);
  if (skipped + size > 4u) value |= loadWord(word + 4u) << (32u - 8u * skipped);
  return size == 4u ? value : value & ((1u << (8u * size)) - 1u);
}
