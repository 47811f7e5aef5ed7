// Rules that every structure has: the pointer to it, its sType and its pNext.
#pragma once

#include "base/os/os.h"
#include "validation/engine/device_facts.h"
#include "validation/report/finding.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {

[[gnu::cold]] void rejectPointer(uint32_t fault, const void* pointer, size_t alignment, PointerProblem otherwise,
                                 uint32_t opType, Findings& findings);
[[gnu::cold]] void rejectChain(uint32_t fault, const void* chain, const DeviceFacts& facts, Findings& findings);

/// False, with the call withheld, if the pointer cannot be followed.
template <typename Structure>
bool checkPointer(uint32_t fault, const Structure* pointer, Findings& findings, uint32_t opType = 0) {
  if (os::canRead(pointer)) [[likely]] {
    return true;
  }
  rejectPointer(fault, pointer, alignof(Structure), kUnreadable, opType, findings);
  return false;
}

struct HeaderRules {
  VkStructureType type;
  uint32_t typeFault;
  uint32_t chainFault;
};

/// Nothing extends any of the extension's structures.
template <typename Structure>
void checkHeader(const Structure& structure, const HeaderRules& rules, const DeviceFacts& facts, Findings& findings) {
  const uint32_t type = bitsOf(structure.sType);
  if (type != static_cast<uint32_t>(rules.type)) findings.add(rules.typeFault, type, rules.type);
  if (structure.pNext != nullptr) rejectChain(rules.chainFault, structure.pNext, facts, findings);
}

}  // namespace clasp::validation
