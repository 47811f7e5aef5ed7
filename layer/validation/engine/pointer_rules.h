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

inline void checkSizesPointer(uint32_t pointerFault, uint32_t typeFault,
                              const VkAccelerationStructureBuildSizesInfoKHR* sizes, Findings& findings) {
  constexpr uint32_t kSizesType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR;
  if (!os::canWrite(sizes)) {
    rejectPointer(pointerFault, sizes, alignof(VkAccelerationStructureBuildSizesInfoKHR), kUnwritable, 0, findings);
  } else if (bitsOf(sizes->sType) != kSizesType) {
    findings.add(typeFault, bitsOf(sizes->sType), kSizesType);
  }
}

struct HeaderRules {
  VkStructureType type;
  uint32_t typeFault;
  uint32_t chainFault;
};

/// For a structure that nothing extends.
template <typename Structure>
void checkHeader(const Structure& structure, const HeaderRules& rules, const DeviceFacts& facts, Findings& findings) {
  const uint32_t type = bitsOf(structure.sType);
  if (type != static_cast<uint32_t>(rules.type)) findings.add(rules.typeFault, type, rules.type);
  if (structure.pNext != nullptr) rejectChain(rules.chainFault, structure.pNext, facts, findings);
}

}  // namespace clasp::validation
