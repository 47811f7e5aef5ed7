// What each live TLAS holds, for the host and for shaders.
#ifndef CLASP_VALIDATION_LEDGER_TOP_LEVEL_TABLE_H
#define CLASP_VALIDATION_LEDGER_TOP_LEVEL_TABLE_H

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
  uint32_t newestWriter;  // The serial of the latest command that wrote it or one of its cluster BLAS.
  uint32_t builder;       // Of a partitioned TLAS: the number of its latest build.
};

struct TopLevelTable {
  uint32_t used;
  uint32_t padding[7];
  TopLevel slots[kMostTopLevels];
};

CLASP_SHARED_END

#endif
