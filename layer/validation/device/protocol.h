// Everything that passes between the host and the checking shaders.
#ifndef CLASP_VALIDATION_DEVICE_PROTOCOL_H
#define CLASP_VALIDATION_DEVICE_PROTOCOL_H

#include "validation/rules/operation.h"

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
const uint32_t kBuildDropped = 0x80000000u;  // Added to `fault`.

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

struct FindingRing {
  uint32_t reserved;  // Written by shaders.
  uint32_t padding[31];
  uint32_t consumed;  // Written by the host, in a cache line of its own.
  uint32_t morePadding[31];
  DeviceFinding findings[kRingFindings];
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

// The ledger: see ledger.glsl.

const uint32_t kBucketSlots = 8u;
const uint32_t kPageShift = 10u;  // Granules in a page.
const uint32_t kPageBytes = (1u << kPageShift) / 8u;

struct LedgerEntry {
  uint32_t seal;    // A hash of the address and the other members, above the kind and the "moved" bit.
  uint32_t size;    // 0 if unknown.
  uint32_t placed;  // The serial of the execution that wrote this entry.
  uint32_t origin;  // The serial at which a cluster came to this address, or a BLAS or template was built.
  uint32_t build;
  uint32_t clock;
  uint32_t facts;  // A position in the ring of template facts or of BLAS references.
  uint32_t fingerprint;
};

const uint32_t kTemplateRing = 0u;
const uint32_t kReferenceRing = 1u;

const uint32_t kLedgerWhole = 0u;
const uint32_t kLedgerIncomplete = 1u;  // It may lack objects.
const uint32_t kLedgerLost = 2u;        // It may be wrong.

struct LedgerCounters {
  uint32_t serial;
  uint32_t health;
  uint32_t anyDropped;
  uint32_t ringHeads[2];
  uint32_t sweepCursor;
  uint32_t sweepOwed;
  uint32_t releasesSeen;
  uint32_t executions;
};

// What a TLAS was last built from. A build keeps the greatest.
const uint32_t kTopLevelUnbuilt = 0u;
const uint32_t kTopLevelPlain = 1u;
const uint32_t kTopLevelUnknown = 2u;
const uint32_t kTopLevelClusters = 3u;
const uint32_t kMostTopLevels = 4096u;

// One for each device.
struct Context {
  uint64_t tableRoot;
  uint64_t findingRing;
  uint64_t topLevels;
  uint64_t counters;
  uint64_t tags;
  uint64_t entries;
  uint64_t pageKeys;
  uint64_t pageBases;
  uint64_t pageBits;
  uint64_t rings[2];
  uint32_t bucketCount;
  uint32_t pageCount;
  uint32_t ringQuads;
  uint32_t granuleShift;
  uint32_t health;  // What the host knows of the ledger's health.
  uint32_t topLevelCount;
  uint32_t dropsInvalidBuilds;
  uint32_t maxTriangles;
  uint32_t maxVertices;
  uint32_t maxGeometryIndex;
  uint32_t boundsAlignment;
  uint32_t clusterAlignment;
  uint32_t templateAlignment;
  uint32_t padding;
};

// A command's scratch memory.

/// Sparse enough that the longest search of a large set is short.
CLASP_SHARED uint64_t setWordsFor(uint64_t members) { return 4u * members + 2u; }

const uint32_t kReferencesPerItem = 256u;
const uint32_t kLanesPerShortItem = 16u;
const uint32_t kLanesPerLongItem = 64u;

// A workgroup's share of one BLAS's references.
struct Item {
  uint64_t array;  // For a TLAS: the instance.
  uint32_t stride;
  uint32_t count;
  uint32_t record;
  uint32_t first;
  uint32_t set;  // For a TLAS: the BLAS's origin.
  uint32_t facts;
};

// A move's source as it was before the move, which may overwrite both the record and the object.
struct MovedObject {
  uint64_t source;  // 0 if the ledger doesn't know it.
  LedgerEntry entry;
};

// What the first pass works out for the others.
struct Resolved {
  uint64_t table;
  uint64_t address[kOperandCount];  // 0 unless it can be used.
  uint32_t count;
  uint32_t serial;
  uint32_t clock;
  uint32_t sparseEdits;
  uint32_t health;
  uint32_t salt;
  uint32_t sweepFirst;
  uint32_t sweepCount;
};

struct Work {
  Resolved resolved;
  uint32_t totals[4];  // Two 64-bit sums.
  uint32_t items;
  uint32_t setWords;
  uint32_t findings;
  uint32_t fatal;
  uint32_t unordered;  // The explicit destinations do not ascend.
  uint32_t gaps[kDeviceGapCount];
  uint32_t counts[kDeviceFaultCount];
  DeviceFinding samples[kDeviceFaultCount * kSamplesPerFault];
};

// The variants of outputs.comp are sets of these.
const uint32_t kPlacePass = 1u;
const uint32_t kSettlePass = 2u;

const uint32_t kSweepPagesPerThread = 4u;
const uint32_t kStripeBytes = 32768u;

// One for each recorded command.
struct Command {
  Operation described;
  uint64_t context;
  uint64_t progress;
  uint64_t work;
  uint64_t destinationSet;
  uint64_t set;  // Of references, or of ledger slots.
  uint64_t items;
  uint64_t perRecord;  // MovedObjects, or ring positions.
  // The layer's stand-ins for output arrays that the program left out, or 0.
  uint64_t ownAddresses;
  uint64_t ownSizes;
  uint32_t destinationWords;
  uint32_t setWords;
  uint32_t itemCapacity;
  uint32_t recordCapacity;
  uint32_t sweepThreads;
  uint32_t mostStripes;
  uint32_t build;
  uint32_t blamedByHost;
  uint32_t fatalOnHost;
  uint32_t subject;    // A TLAS's slot, or a trace's fault.
  uint32_t contended;  // Pending on two queues, which would share `work`: the passes do nothing.
  // Written by shaders.
  uint32_t liveCount;  // Replaces the program's count when invalid builds are dropped.
  uint32_t groupsDone[2];
  Progress sums;
};

CLASP_SHARED_END

#endif
