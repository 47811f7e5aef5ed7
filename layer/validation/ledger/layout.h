// The ledger's memory, for the host and for shaders.
//
// The ledger shadows the program's address space, so an object's place in it follows from its address and nothing is
// ever evicted or rehashed. Its blocks come from a pool that the host only adds to, which is safe while checks run.
#ifndef CLASP_VALIDATION_LEDGER_LAYOUT_H
#define CLASP_VALIDATION_LEDGER_LAYOUT_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

const uint32_t kBlockBytes = 4096u;
const uint32_t kBlocksPerChunk = 256u;
const uint32_t kMostChunks = 4096u;
const uint32_t kFreeLists = 64u;
const uint32_t kTrees = 2048u;

// What a link holds in place of a block.
const uint32_t kNoBlock = 0u;
const uint32_t kBlockComing = 1u;
const uint32_t kBlockSwept = 2u;
const uint32_t kFirstBlock = 3u;

// Doubt is kept for cells of addresses, which wrap around. It is the time before which nothing known there is certain.
const uint32_t kDoubtCellShift = 16u;
const uint32_t kDoubtCells = 8192u;
const uint32_t kHostDoubts = 0u;
const uint32_t kDeviceDoubts = 1u;

struct Doubts {
  uint32_t latest;
  uint32_t everywhere;
  uint32_t cells[kDoubtCells];
};

// What shaders tell the host.
struct LedgerStatus {
  uint32_t blocksUsed;
  uint32_t blocksAfterSweep;
  uint32_t sweptAt;  // The table's lastRelease when the last whole sweep began.
  uint32_t latestDoubt;
  uint32_t misplaced;  // An object was built in a buffer that lacks the usage for it.
};

struct LedgerRoot {
  // For each kind, the bits that have been 1 in any object's first 16 bytes, then those that have been 0.
  uint32_t bitsSeen[3 * 8];
  uint64_t status;
  uint32_t granuleShift;
  uint32_t capacity;
  uint32_t clusterTraits;  // The union over all that were ever built.
  // Apart from what is only read, which would otherwise keep leaving the caches.
  uint32_t padding[3];
  uint32_t serial;  // Counts executions.
  // Greater than the serial of every execution that began before such an object last died.
  uint32_t clusterDeath;
  uint32_t bottomLevelDeath;
  uint32_t ordinaryDeath;  // Of a KHR BLAS.
  uint32_t anyDropped;
  uint32_t blocksPromised;
  uint32_t nextBlock;
  uint32_t freeBlocks;
  uint32_t reported[2];  // The status's blocksUsed and latestDoubt.
  uint32_t morePadding[22];
  uint32_t freeLists[kFreeLists];
  uint32_t trees[2u * kTrees];  // Pairs of a key and a link.
  Doubts doubts[2];
  uint64_t chunks[kMostChunks];
};

const uint32_t kTreesOffset = 512u;

// The ledger as a command found it.
struct LedgerView {
  uint32_t serial;
  uint32_t clock;
  uint32_t lastRelease;
  uint32_t latestDoubt;
  uint32_t capacity;
  uint32_t granuleShift;
  uint32_t clusterDeath;
  uint32_t bottomLevelDeath;
};

// The three dispatches of a sweep.
const uint32_t kSweepBegins = 0u;
const uint32_t kSweepRuns = 1u;
const uint32_t kSweepEnds = 2u;

struct SweepArguments {
  uint64_t tableRoot;
  uint64_t ledger;
  uint64_t first;  // The arguments of the first dispatch, in which shaders keep all but these and `step`.
  uint64_t table;
  uint32_t step;
  uint32_t entered;
  uint32_t freed;
  uint32_t lastRelease;
};

CLASP_SHARED_END

#endif
