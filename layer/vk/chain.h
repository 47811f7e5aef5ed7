// Reading and editing pNext chains.
#pragma once

#include <vulkan/vulkan_core.h>

#include <vector>

namespace clasp {

/// No real chain is this long, so a walk that gets this far is in a cycle.
inline constexpr int kLongestChain = 1024;

template <typename Structure>
const Structure* findInChain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  for (int length = 0; link != nullptr && length < kLongestChain; link = link->pNext, ++length) {
    if (link->sType == type) return reinterpret_cast<const Structure*>(link);
  }
  return nullptr;
}

/// Edits a program's chain without writing to it, by copying the links up to the one that changes.
/// Each edit fails when the structure is absent, or lies behind one whose size this build doesn't know.
class ChainEditor {
 public:
  template <typename Structure>
  Structure* edit(const void*& chain, VkStructureType type) {
    const void* const* pointer = copyUpTo(chain, type);
    return pointer != nullptr ? static_cast<Structure*>(const_cast<void*>(*pointer)) : nullptr;
  }

  bool remove(const void*& chain, VkStructureType type);

 private:
  /// Returns the pointer, in `chain` or in a copy, that leads to the copied structure.
  const void** copyUpTo(const void*& chain, VkStructureType type);
  bool owns(const void* link) const;

  std::vector<std::vector<uint64_t>> copies_;
};

}  // namespace clasp
