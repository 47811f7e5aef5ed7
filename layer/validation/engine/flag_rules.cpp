#include "validation/engine/flag_rules.h"

#include "vk/registry.h"

namespace clasp::validation {

void rejectFlags(uint32_t unknownFault, uint32_t disabledFault, uint32_t flags, const DeviceFacts& facts,
                 Findings& findings) {
  uint32_t unknown = flags & ~facts.validBuildFlags;
  for (const registry::Enumerant& flag : registry::buildFlags()) {
    if ((unknown & flag.value) == 0) continue;
    unknown ^= flag.value;
    findings.add(disabledFault, flags, flag.value);
    findings.addText(flag.providers());
    // A newer extension may have adopted the bit, as KHR ones do from EXT.
    findings.excuseIf(facts.newerThanRegistry);
  }
  if (unknown == 0) return;
  findings.add(unknownFault, flags, unknown, facts.validBuildFlags);
  findings.excuseIf(facts.newerThanRegistry);
}

}  // namespace clasp::validation
