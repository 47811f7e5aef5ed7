// The rules of a build's flags.
#pragma once

#include "validation/engine/device_facts.h"
#include "validation/report/finding.h"

namespace clasp::validation {

[[gnu::cold]] void rejectFlags(uint32_t unknownFault, uint32_t disabledFault, uint32_t flags, const DeviceFacts& facts,
                               Findings& findings);

inline void checkPreferences(uint32_t flags, Findings& findings) {
  constexpr uint32_t kBoth = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR |
                             VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
  if ((flags & kBoth) == kBoth) findings.add(kFaultFlagsConflict, kBoth);
}

}  // namespace clasp::validation
