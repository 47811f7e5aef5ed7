// The address table, for shaders. Set `table` before the first search.
#include "track/addresses/range.h"

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer TableRootRef { TableRoot root; };

uint64_t table;

const uint kLongestSearch = 2048u;
const uint kMostResidentPieces = 4096u;

uint highestBit(uint bits) { return uint(findMSB(bits)); }
uint likeliestLevel() { return 0u; }
uint tableWord(uint index) { return loadWord(element(table, index, 4u)); }

Range tableRange(uint link) {
  uint64_t address = element(table, link, 4u * kRangeWords);
  uvec4 extent = loadAlignedQuad(address);
  uvec4 facts = loadAlignedQuad(address + 16u);
  return Range(packUint2x32(extent.xy), packUint2x32(extent.zw), facts.x, facts.y, facts.z, facts.w);
}

#include "track/addresses/range_search.inc"

/// Returns the table's address, which stays valid until leaveTable().
uint64_t enterTable(TableRootRef tableRoot) {
  atomicAdd(tableRoot.root.entered, 1u);
  memoryBarrierBuffer();
  return tableRoot.root.table;
}

void leaveTable(TableRootRef tableRoot) { atomicAdd(tableRoot.root.left, 1u); }

/// Finds a buffer for `bytes` at `address`. If it is sparse, all but the first `untouched` bytes must have memory.
/// Only kFitGood proves that they can be accessed.
RangeMatch findMemory(uint64_t address, uint64_t bytes, uint64_t untouched, uint usage, uint bornBy) {
  RangeMatch whole;
  uint64_t covered = 0u;
  uint heritage = bornBy != kAnyTime ? kRangeHeritage : 0u;
  // One loop serves the buffer and then its pieces, because drivers inline every call of findRange.
  [[dont_unroll]] for (uint step = 0u;; ++step) {
    bool first = step == 0u;
    RangeMatch match = findRange(address + covered, first ? bytes : 0u, first ? kRangeBuffer | heritage : kRangeResident,
                                 first ? usage : 0u, bornBy);
    if (first) {
      whole = match;
      covered = (match.flags & kRangeSparse) != 0u ? untouched : bytes;
    } else {
      if (match.fit != kFitGood) whole.fit = match.fit == kFitNone ? kFitUnbound : kFitUndecided;
      if ((match.flags & kRangeLeaving) != 0u || step == kMostResidentPieces) whole.fit = kFitUndecided;
      whole.since = max(whole.since, match.since);
      covered += match.room;
    }
    if (whole.fit != kFitGood || covered >= bytes) break;
  }
  return whole;
}
