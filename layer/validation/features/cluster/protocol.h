// What passes between the host and the shaders that check a cluster command.
#ifndef CLASP_VALIDATION_FEATURES_CLUSTER_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_CLUSTER_PROTOCOL_H

#include "validation/engine/protocol.h"
#include "validation/features/cluster/operation.h"

CLASP_SHARED_BEGIN(clasp::validation)

// The least that one thread gets of the memory that a build writes.
const uint32_t kStripeBytes = 4096u;

struct BuildArguments {
  Operation described;
  // Written by shaders: where the build finds the layer's stand-ins for its address array and its size array.
  uint64_t standInSlots[2];
  uint32_t liveCount;  // Also written by shaders. It replaces the program's count when invalid builds are dropped.
  uint32_t standIns;   // A bit for each operand.
  uint32_t blamedByHost;
  uint32_t fatalOnHost;
  uint32_t mostStripes;
  uint32_t checksInputs;  // inputs.comp follows.
  uint64_t dumpArea;
  uint32_t dumps;  // 0 unless capture.comp follows.
  uint32_t padding;
};

// What the checks before a build hand on about one record, since the build may overwrite the record and its source.
struct Staged {
  uint64_t source;    // Of a move, or 0 if the ledger doesn't know it.
  uint32_t position;  // Of the object's facts in the staging area.
  uint32_t units;     // All ones if they are unknown.
  uint32_t size;
  uint32_t origin;
  uint32_t traits;
  uint32_t padding;
};

const uint32_t kStagedBytes = 32u;
const uint32_t kInputBytes = 20u;  // See judgeInput().

// The parts of scratch memory, most needed first.
const uint32_t kOwnAddressesPart = 0u;
const uint32_t kOwnSizesPart = 1u;
const uint32_t kStagedPart = 2u;
const uint32_t kDestinationSetPart = 3u;
const uint32_t kItemsPart = 4u;
const uint32_t kStagingPart = 5u;
const uint32_t kReferenceSetPart = 6u;
const uint32_t kInputsPart = 7u;
const uint32_t kPartCount = 8u;
const uint32_t kPartAlignment = 128u;

/// The 8-byte units of facts that `count` records could have.
CLASP_SHARED uint64_t mostFactsOf(Operation operation, uint64_t count) {
  // A little room beyond the declared total, so that exceeding it slightly hides nothing else.
  if (operation.op == kOpBottomLevel) return uint64_t(operation.maxTotalPrimitives) + kElementsPerItem;
  if (operation.mode == kModeSizes || operation.kind == kKindCluster || operation.kind == kKindNone) return 0u;
  // A template has seven units, and with a box a few more for the vertices that it uses.
  const bool keepsIndices = (operation.traits & kKeepsIndices) != 0u;
  if (operation.op == kOpTemplate) {
    return 7u * count +
           (uint64_t(operation.maxTotalVertices) < 16u * count ? uint64_t(operation.maxTotalVertices) : 16u * count) +
           (keepsIndices ? 2u * uint64_t(operation.maxTotalPrimitives) : uint64_t(0u)) + 65536u;
  }
  const uint64_t moved = operation.maxMovedBytes < uint64_t(1u) << 36u ? operation.maxMovedBytes : uint64_t(1u) << 36u;
  return operation.kind == kKindTemplate ? moved / (keepsIndices ? 2u : 8u) + 8u * count : moved / 32u + count;
}

/// The second pass copies the sources' facts, and compares destinations with sources.
CLASP_SHARED bool movesInTwoPasses(Operation operation) {
  return operation.mode != kModeSizes && (operation.kind != kKindCluster || (operation.traits & kNoMoveOverlap) != 0u);
}

/// The host asks with the declared count, and the first pass again with the real one.
CLASP_SHARED uint64_t partBytes(uint32_t part, Operation operation, uint32_t standIns, uint32_t checksInputs,
                                uint64_t count) {
  const uint64_t facts = mostFactsOf(operation, count);
  const bool hasLists = operation.op == kOpBottomLevel || (operation.op == kOpMove && facts != 0u);
  uint64_t bytes = 0u;
  if (part == kOwnAddressesPart && (standIns >> kAddressArray & 1u) != 0u) bytes = 8u * count;
  if (part == kOwnSizesPart && (standIns >> kSizeArray & 1u) != 0u) bytes = 4u * count;
  // Only the traits of a plain cluster follow from the command alone.
  const bool plain =
      operation.op == kOpGetIndices || (operation.op == kOpCluster && (operation.traits & kMicromapsAllowed) == 0u);
  if (part == kStagedPart && operation.mode != kModeSizes && !plain) {
    bytes = kStagedBytes * count;
  }
  if (part == kDestinationSetPart && operation.mode == kModeExplicit) bytes = 4u * setWordsFor(count);
  if (part == kItemsPart && hasLists) bytes = kItemBytes * ((count < facts ? count : facts) + facts / kElementsPerItem);
  if (part == kStagingPart && operation.mode != kModeSizes) bytes = 8u * facts;
  if (part == kReferenceSetPart && operation.op == kOpBottomLevel) bytes = 8u * facts;
  if (part == kInputsPart && checksInputs != 0u) bytes = kInputBytes * (3u * count + 4096u);
  return (bytes + kPartAlignment - 1u) & ~uint64_t(kPartAlignment - 1u);
}

// What the first pass works out for the others.
struct Resolved {
  uint64_t address[kOperandCount];  // 0 unless it can be used.
  uint64_t bytes[kOperandCount];    // Of the program's memory that the build uses there.
  uint64_t part[kPartCount];
  uint32_t partQuads[kPartCount];
  uint32_t count;
  uint32_t readableRecords;
  uint32_t amongObjects;  // A bit for each operand in a buffer that can hold objects.
  // For capture.comp.
  uint32_t findingsBefore;
  uint32_t capture;
  uint32_t payloadTaken;
};

CLASP_SHARED_END

#endif
