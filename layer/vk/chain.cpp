#include "vk/chain.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>

#include "vk/registry.h"

namespace clasp {
namespace {

struct ChainLink {
  VkStructureType sType;
  const void* pNext;
};

}  // namespace

bool ChainEditor::remove(const void*& chain, VkStructureType type) {
  const void** pointer = copyUpTo(chain, type);
  if (pointer != nullptr) *pointer = static_cast<const ChainLink*>(*pointer)->pNext;
  return pointer != nullptr;
}

const void** ChainEditor::copyUpTo(const void*& chain, VkStructureType type) {
  if (findInChain<ChainLink>(chain, type) == nullptr) return nullptr;
  for (const void** pointer = &chain;;) {
    const VkStructureType found = static_cast<const ChainLink*>(*pointer)->sType;
    if (!owns(*pointer)) {
      const bool fromLoader = found == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
      const size_t size = fromLoader ? sizeof(VkLayerDeviceCreateInfo) : registry::structureSize(found);
      if (size == 0) return nullptr;
      *pointer = std::memcpy(copies_.emplace_back(size / sizeof(uint64_t) + 1).data(), *pointer, size);
    }
    if (found == type) return pointer;
    pointer = &static_cast<ChainLink*>(const_cast<void*>(*pointer))->pNext;
  }
}

bool ChainEditor::owns(const void* link) const {
  return std::any_of(copies_.begin(), copies_.end(), [&](const auto& copy) { return copy.data() == link; });
}

}  // namespace clasp
