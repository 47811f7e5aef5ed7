// Everything that passes between the host and the checking shaders.
#ifndef CLASP_VALIDATION_ENGINE_PROTOCOL_H
#define CLASP_VALIDATION_ENGINE_PROTOCOL_H

#include "validation/engine/footprint.h"
#include "validation/report/faults.h"

CLASP_SHARED_BEGIN(clasp::validation)

CLASP_SHARED uint32_t mix32(uint32_t hash, uint32_t value) {
  uint32_t mixed = (hash ^ value) * 0x85EBCA6Bu;
  mixed = (mixed ^ (mixed >> 15u)) * 0xC2B2AE35u;
  return mixed ^ (mixed >> 16u);
}

CLASP_SHARED uint32_t mix64(uint32_t hash, uint64_t value) {
  return mix32(mix32(hash, uint32_t(value)), uint32_t(value >> 32u));
}

// Findings: shaders keep a few of each fault, and the last workgroup of a pass copies them to a ring on the host.

const uint32_t kSamplesPerFault = 3u;
const uint32_t kRingFindings = 4096u;
const uint32_t kRingMargin = 1024u;  // More than can be between testing for room and taking it.
const uint32_t kNoRecord = 0xFFFFFFFFu;
// Added to `fault`: the ticket of the excerpt that came with it, or 0, and this bit.
const uint32_t kFaultBits = 16u;
const uint32_t kExcerptTickets = 0x7FFFu;
const uint32_t kBuildDropped = 0x80000000u;

// What a shader keeps of a finding until it is published.
struct Sample {
  uint64_t values[4];
  uint64_t recordAddress;
  uint64_t recordAndClusterId;
};

const uint32_t kRingExcerpts = 16u;
const uint32_t kExcerptWords = 1022u;

// The first records of a command that has findings, from which the host may tell their common cause.
struct Excerpt {
  uint64_t address;
  uint32_t ticket;
  uint32_t count;
  uint32_t words[kExcerptWords];
};

struct DeviceFinding {
  uint64_t values[4];
  uint64_t recordAddress;
  uint32_t fault;
  uint32_t build;
  uint32_t record;
  uint32_t clusterId;  // kNoRecord if the record has none.
  uint32_t more;
  uint32_t seal;  // Tells a complete finding from a half-written one, or one from an earlier lap of the ring.
};

CLASP_SHARED uint32_t sealOf(DeviceFinding finding, uint32_t ticket) {
  uint32_t hash = mix64(mix32(0x5EA1u, ticket), finding.recordAddress);
  for (uint32_t i = 0u; i < 4u; ++i) hash = mix64(hash, finding.values[i]);
  hash = mix32(mix32(hash, finding.fault), finding.build);
  return mix32(mix32(mix32(hash, finding.record), finding.clusterId), finding.more);
}

/// `stamp` is mix32() of the command's number and its count of executions.
CLASP_SHARED uint32_t sealOf(Touch touch, uint32_t stamp) {
  return mix32(mix32(mix32(mix64(mix64(stamp, touch.address), touch.bytes), touch.what), touch.record), touch.other);
}

struct FindingRing {
  uint32_t reserved;  // Written by shaders.
  uint32_t excerptsTaken;
  uint32_t padding[30];
  uint32_t consumed;  // Written by the host, in a cache line of its own.
  uint32_t morePadding[31];
  DeviceFinding findings[kRingFindings];
  Excerpt excerpts[kRingExcerpts];
};

// How far a recorded command has got. All but `count` add up over its executions.
struct Progress {
  uint32_t started;
  uint32_t checked;
  uint32_t finished;
  uint32_t count;
  uint32_t records;
  uint32_t findings;
  uint32_t gaps[kDeviceGapCount];
};

const uint32_t kFaultWords = (kDeviceFaultCount + 31u) / 32u;

// One for each device.
struct Context {
  uint64_t tableRoot;
  uint64_t findingRing;
  uint64_t ledger;
  uint32_t dropsInvalidBuilds;
  uint32_t maxTriangles;
  uint32_t maxVertices;
  uint32_t maxGeometryIndex;
  uint32_t boundsAlignment;
  uint32_t clusterAlignment;
  uint32_t templateAlignment;
  uint32_t padding;
  // A bit for each fault, then again for builds of templates, whose rules have other IDs.
  uint32_t fatalFaults[2u * kFaultWords];
};

/// For set.glsl: sparse enough that the longest search of a large set is short.
CLASP_SHARED uint64_t setWordsFor(uint64_t members) { return 4u * members + 2u; }

const uint32_t kElementsPerItem = 256u;
const uint32_t kItemBytes = 32u;

// A share of a list that is too long for one thread. What the members mean is up to the two passes that use it.
struct Item {
  uint64_t address;
  uint32_t stride;
  uint32_t count;
  uint32_t record;
  uint32_t first;
  uint32_t notes[2];
};

// One for each queue, whose checks run one at a time. A command's first pass sets it up for the others.
struct Work {
  uint64_t ledgerView[4];
  uint64_t own[28];  // The feature's.
  uint64_t table;
  uint64_t items;
  uint32_t itemCapacity;
  uint32_t sparseEdits;
  uint32_t salt;
  uint32_t fatal;
  uint32_t totals[4];  // Two 64-bit sums.
  uint32_t itemCount;
  uint32_t findings;
  uint32_t counters[8];  // The feature's.
  // For the footprint.
  uint32_t serial;
  uint32_t stamp;
  uint32_t horizon;
  uint32_t watched[2];
  uint32_t sampleMask;  // Records with none of these bits in their index are sampled.
  uint32_t samplesTaken;
  uint32_t touched[2];  // A bit for each slot.
  uint32_t gaps[kDeviceGapCount];
  uint32_t counts[kDeviceFaultCount];
  Sample samples[kDeviceFaultCount * kSamplesPerFault];
};

const uint32_t kOwnWorkOffset = 32u;

// One for each recorded command. The feature's own arguments follow at kOwnArgumentsOffset.
struct Command {
  uint64_t context;
  uint64_t progress;
  // Both are 0 if the command has no footprint.
  uint64_t watch;
  uint64_t footprint;
  // Written at each submit. Scratch only grows, so its size is written last and read first.
  uint64_t work;
  uint64_t scratch;
  uint64_t scratchBytes;
  uint32_t idle;  // It cannot have a queue's Work to itself, so its passes do nothing.
  uint32_t number;
  // Written by shaders.
  uint32_t groupsDone[2];
  Progress sums;
};

const uint32_t kOwnArgumentsOffset = 256u;

CLASP_SHARED_END

#endif
