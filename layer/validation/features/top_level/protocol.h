// What passes between the host and the shaders that check TLAS builds and traces.
#ifndef CLASP_VALIDATION_FEATURES_TOP_LEVEL_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_TOP_LEVEL_PROTOCOL_H

#include "validation/ledger/top_level_table.h"

CLASP_SHARED_BEGIN(clasp::validation)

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
