// The address table's layout, for the host and for shaders.
//
// A range belongs to the lowest level whose cells are at least its size, so it touches one or two cells. Each
// (level, cell) hashes to a bucket: a linked list of ranges. Aliases need no special case, and an edit is O(1).
#ifndef CLASP_TRACK_ADDRESSES_RANGE_H
#define CLASP_TRACK_ADDRESSES_RANGE_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp)

// What a range is.
const uint32_t kRangeBuffer = 0x01u;
const uint32_t kRangeResident = 0x02u;   // A part of a sparse buffer that has memory.
const uint32_t kRangeOrdinary = 0x04u;   // The address of a VkAccelerationStructureKHR.
const uint32_t kRangeHeritage = 0x100u;  // A part of a buffer whose contents are older than it: an alias held them.
// What is known about it.
const uint32_t kRangeSparse = 0x08u;
const uint32_t kRangeLeaving = 0x10u;  // Its unbinding is queued and may or may not have happened.
const uint32_t kUsageStorage = 0x20u;
const uint32_t kUsageBuildInput = 0x40u;
const uint32_t kUsageObjectStorage = 0x80u;

struct Range {
  uint64_t start;
  uint64_t size;
  uint32_t flags;
  uint32_t since;  // The table's clock when this memory came to be at this address.
  uint32_t next;
  uint32_t owner;
};

// A table is an array of 32-bit words: this header, the buckets' heads, then ranges. Links count in ranges from the
// array's start, and 0 ends a list.
const uint32_t kTableBucketShift = 0u;
const uint32_t kTableLevels = 1u;        // A bit for each level in use.
const uint32_t kTableCrowdedLevel = 2u;  // The bit of the fullest level, in a table too large for the nearest caches.
const uint32_t kTableHeads = 8u;
const uint32_t kRangeWords = 8u;
const uint32_t kRangeNextWord = 6u;

CLASP_SHARED uint32_t cellShift(uint32_t level) { return 8u + 2u * level; }

CLASP_SHARED uint32_t headWord(uint64_t cell, uint32_t level, uint32_t bucketShift) {
  const uint32_t key = uint32_t(cell) + (uint32_t(cell >> 32u) + level) * 0x3C6EF372u;
  return kTableHeads + ((key * 0x9E3779B1u) >> bucketShift);
}

// How well the best range at an address answers a query, from worst to best.
const uint32_t kFitNone = 0u;
const uint32_t kFitWrongUsage = 1u;  // Only for ranking, and in findings: usage never keeps the layer from memory.
const uint32_t kFitTooShort = 2u;
const uint32_t kFitUnbound = 3u;  // Only shaders look at residency.
const uint32_t kFitUndecided = 4u;
const uint32_t kFitGood = 5u;

const uint32_t kAnyTime = 0xFFFFFFFFu;

struct RangeMatch {
  uint64_t room;  // From the address to the range's end.
  uint32_t fit;
  uint32_t flags;
  uint32_t since;
  uint32_t owner;
};

CLASP_SHARED bool lacksUsage(RangeMatch match, uint32_t usage) {
  return match.fit != kFitNone && match.fit != kFitUndecided && (match.flags & usage) != usage;
}

// What shaders need in order to use the table's copy on the device.
struct TableRoot {
  uint64_t table;  // 0 once the layer has lost track of addresses.
  uint32_t clock;  // Advances whenever memory is released, so an object is older than any memory that replaces its own.
  uint32_t sparseEdits;  // Odd while residency is being changed.
  uint32_t lastRelease;  // The clock just after memory that could hold objects was last released.
  // Commands that have started and stopped using the table. When the two are equal, replaced tables can go.
  uint32_t entered;
  uint32_t left;
  uint32_t padding;
};

CLASP_SHARED_END

#endif
