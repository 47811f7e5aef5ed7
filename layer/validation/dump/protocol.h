// The memory through which captures reach the host.
#ifndef CLASP_VALIDATION_DUMP_PROTOCOL_H
#define CLASP_VALIDATION_DUMP_PROTOCOL_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

// Which executions of a build are dumped.
const uint32_t kDumpWithFindings = 1u;
const uint32_t kDumpAlways = 2u;

const uint32_t kMostCaptures = 256u;

// How far a capture has got.
const uint32_t kHasInputs = 1u;
const uint32_t kHasOutputs = 2u;

/// One execution, whose data lies at `offset`. What that and the addresses are is up to its feature.
struct Capture {
  uint64_t address[6];
  uint32_t offset;
  uint32_t number;
  uint32_t execution;
  uint32_t count;
  uint32_t readable;
  uint32_t records;
  uint32_t bytes;
  uint32_t state;
};

/// The start of the device's memory for dumps, which is never reused.
struct CaptureArea {
  uint32_t bytes;
  uint32_t used;
  uint32_t captures;
  uint32_t refused;
  Capture directory[kMostCaptures];
};

CLASP_SHARED_END

#endif
