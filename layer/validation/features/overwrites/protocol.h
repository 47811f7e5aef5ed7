// What passes between the host and writes.comp.
#ifndef CLASP_VALIDATION_FEATURES_OVERWRITES_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_OVERWRITES_PROTOCOL_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

const uint32_t kWriteStripeBytes = 32768u;

struct Write {
  uint64_t address;
  uint64_t bytes;
  uint32_t firstStripe;  // Counts those of the writes before it.
  uint32_t number;
  uint32_t cause;
  uint32_t isStructure;  // 1 if it leaves a KHR acceleration structure there, or 2 if that is known to be a TLAS.
};

struct WriteArguments {
  uint64_t list;
  uint64_t ledgerBytes;
  uint32_t count;
  uint32_t stripes;
};

CLASP_SHARED_END

#endif
