#include "validation/engine/pointer_rules.h"

#include "vk/registry.h"

namespace clasp::validation {

void rejectPointer(uint32_t fault, const void* pointer, size_t alignment, PointerProblem otherwise, uint32_t opType,
                   Findings& findings) {
  const uint64_t bits = handleBits(pointer);
  findings.add(fault, bits, bits == 0 ? kNull : bits % alignment != 0 ? kMisaligned : otherwise, 0, opType);
  findings.withhold();
}

void rejectChain(uint32_t fault, const void* chain, const DeviceFacts& facts, Findings& findings) {
  const auto* first = static_cast<const VkBaseInStructure*>(chain);
  if (!checkPointer(fault, first, findings)) return;
  // A driver walks the whole chain, and would crash or hang where this walk stops early.
  bool allUnknown = true;
  const VkBaseInStructure* link = first;
  for (int length = 0; link != nullptr && length < kLongestChain && os::canRead(link); link = link->pNext, ++length) {
    allUnknown = allUnknown && registry::find(registry::structureTypes(), bitsOf(link->sType)) == nullptr;
  }
  findings.add(fault, handleBits(chain), link == nullptr ? kWrongStructure : kBrokenChain, bitsOf(first->sType));
  if (link == nullptr) {
    findings.excuseIf(allUnknown && facts.newerThanRegistry);
  } else {
    findings.withhold();
  }
}

}  // namespace clasp::validation
