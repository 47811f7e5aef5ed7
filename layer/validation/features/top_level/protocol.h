// What passes between the host and the shaders that check TLAS builds and traces.
#ifndef CLASP_VALIDATION_FEATURES_TOP_LEVEL_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_TOP_LEVEL_PROTOCOL_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

// What a TLAS was last built from. A build keeps the greatest.
const uint32_t kTopLevelUnbuilt = 0u;
const uint32_t kTopLevelPlain = 1u;
const uint32_t kTopLevelUnknown = 2u;
const uint32_t kTopLevelClusters = 3u;

const uint32_t kMostTopLevels = 4096u;
// A TLAS's facts in the ledger are the address and the origin of each instance's cluster BLAS.
const uint32_t kUnitsPerInstance = 2u;

struct TopLevel {
  uint64_t address;
  uint32_t instances;
  uint32_t scale;  // Of its facts, or 0 if it has none.
  uint32_t content;
  // The ledger's serial and clock when its instances were last looked at, and what was found.
  uint32_t lookedAt;
  uint32_t clockThen;
  uint32_t verdicts;
  uint32_t newestWriter;  // The serial of the latest command that wrote one of its cluster BLAS.
  uint32_t padding;
};

struct TopLevelTable {
  uint32_t used;
  uint32_t padding[7];
  TopLevel slots[kMostTopLevels];
};

struct TopLevelArguments {
  uint64_t table;
  // For a build.
  uint64_t instances;
  uint64_t address;
  uint64_t size;
  // For a trace by a pipeline that does not allow clusters.
  uint64_t forbiddingPipeline;
  uint32_t forbiddenFault;
  uint32_t isTrace;
  uint32_t slot;
  uint32_t count;
  uint32_t arrayOfPointers;
  uint32_t infoIndex;
  // If not 0, the trace is imaginary: it asks whether the build of this number has spoilt every TLAS.
  uint32_t suspect;
  uint32_t padding;
};

CLASP_SHARED_END

#endif
