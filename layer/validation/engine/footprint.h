// What memory one execution of a command has touched, as its passes tell the host.
//
// A build can touch millions of ranges, so its footprint is a selection: all its operands, the ranges of a few records,
// and any range that looks like a clash with other commands. Each is exact, so two that overlap are proof.
#ifndef CLASP_VALIDATION_ENGINE_FOOTPRINT_H
#define CLASP_VALIDATION_ENGINE_FOOTPRINT_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

const uint32_t kMostWatched = 63u;

// What the host asks an execution to look out for. It only guides the selection, so it may be stale or too wide.
struct Watch {
  // Objects are of interest if a command this few executions back has used them.
  uint32_t horizon;
  // Two sorted lists of ranges: those that others write, and up to the second end those that they read.
  uint32_t ends[2];
  uint32_t padding;
  uint64_t bounds[2u * kMostWatched];
};

const uint32_t kTouchWrites = 0x100u;
const uint32_t kTouchDisputed = 0x200u;  // Vulkan's text says that it is only read.
const uint32_t kTouchIndexShift = 10u;

struct Touch {
  uint64_t address;
  uint64_t bytes;  // From packRoom().
  uint32_t what;   // A subject, the two flags, and the subject's index.
  uint32_t record;
  uint32_t other;  // The serial of the command that had last used the object there, or 0.
  uint32_t seal;   // Tells this execution's from an earlier one's, and from a half-written one.
};

// The slots of a footprint. The first holds no range: its `address` has a bit for each slot in use, its `other` is the
// execution's own serial, and its `what` is 1 if some ranges were left out.
const uint32_t kFirstOperandTouch = 1u;
const uint32_t kFirstObjectTouch = 13u;
const uint32_t kFirstWatchedTouch = 25u;
const uint32_t kFirstSampleTouch = 32u;
const uint32_t kTouchSlots = 64u;
const uint32_t kTouchBytes = 32u;

const uint32_t kSampledRecords = 8u;
const uint32_t kSampledElements = 4u;

CLASP_SHARED_END

#endif
