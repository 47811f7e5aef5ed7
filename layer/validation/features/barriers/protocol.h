// What passes between the host and probe.comp.
#ifndef CLASP_VALIDATION_FEATURES_BARRIERS_PROTOCOL_H
#define CLASP_VALIDATION_FEATURES_BARRIERS_PROTOCOL_H

#include "validation/engine/footprint.h"

CLASP_SHARED_BEGIN(clasp::validation)

// The variants of probe.comp.
const uint32_t kProbeBefore = 0u;
const uint32_t kProbeAfter = 1u;

const uint32_t kMostProbedRanges = kTouchSlots - kFirstSampleTouch;
// Of each range. A longer one is sampled evenly, at other words in each execution.
const uint32_t kProbedWords = 4096u;

CLASP_SHARED_END

#endif
