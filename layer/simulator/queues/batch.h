// One batch of vkQueueSubmit, vkQueueSubmit2 or vkQueueBindSparse.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <vector>

namespace clasp::simulator {

/// The value means nothing for a binary semaphore.
struct SemaphorePoint {
  VkSemaphore semaphore;
  uint64_t value;
};

struct BatchOrder {
  std::vector<SemaphorePoint> waits;
  std::vector<SemaphorePoint> signals;
};

BatchOrder orderOf(const VkSubmitInfo& batch);
BatchOrder orderOf(const VkSubmitInfo2& batch);
BatchOrder orderOf(const VkBindSparseInfo& batch);

/// Owns what copies of batches point to. Of a pNext chain they keep the timeline values; the rest is for device
/// groups, protected memory and tools.
class BatchCopies {
 public:
  const VkSubmitInfo* copy(VkSubmitInfo batch);
  const VkSubmitInfo2* copy(VkSubmitInfo2 batch);
  const VkBindSparseInfo* copy(VkBindSparseInfo batch);

 private:
  template <typename Item>
  Item* keep(const Item* items, uint32_t count);
  template <typename Binds>
  const Binds* keepBinds(const Binds* binds, uint32_t count);
  template <typename Batch>
  void keepSemaphores(Batch& batch);

  std::vector<std::shared_ptr<void>> arrays_;
};

}  // namespace clasp::simulator
