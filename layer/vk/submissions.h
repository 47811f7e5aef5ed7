// One view of vkQueueSubmit's and vkQueueSubmit2's batches.
#pragma once

#include <vulkan/vulkan_core.h>

namespace clasp {

inline uint32_t commandBufferCount(const VkSubmitInfo& batch) { return batch.commandBufferCount; }
inline uint32_t commandBufferCount(const VkSubmitInfo2& batch) { return batch.commandBufferInfoCount; }

inline void setCommandBufferCount(VkSubmitInfo& batch, uint32_t count) { batch.commandBufferCount = count; }
inline void setCommandBufferCount(VkSubmitInfo2& batch, uint32_t count) { batch.commandBufferInfoCount = count; }

inline VkCommandBuffer commandBufferAt(const VkSubmitInfo& batch, uint32_t i) { return batch.pCommandBuffers[i]; }
inline VkCommandBuffer commandBufferAt(const VkSubmitInfo2& batch, uint32_t i) {
  return batch.pCommandBufferInfos[i].commandBuffer;
}

}  // namespace clasp
