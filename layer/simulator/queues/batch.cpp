#include "simulator/queues/batch.h"

#include <algorithm>
#include <span>

#include "vk/chain.h"

namespace clasp::simulator {
namespace {

const VkTimelineSemaphoreSubmitInfo* timelineOf(const void* chain) {
  return findInChain<VkTimelineSemaphoreSubmitInfo>(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
}

std::vector<SemaphorePoint> pointsOf(std::span<const VkSemaphore> semaphores, const uint64_t* values, uint32_t count) {
  std::vector<SemaphorePoint> points;
  points.reserve(semaphores.size());
  for (size_t i = 0; i < semaphores.size(); ++i) {
    points.push_back({semaphores[i], values != nullptr && i < count ? values[i] : 0});
  }
  return points;
}

std::vector<SemaphorePoint> pointsOf(std::span<const VkSemaphoreSubmitInfo> infos) {
  std::vector<SemaphorePoint> points;
  for (const VkSemaphoreSubmitInfo& info : infos) points.push_back({info.semaphore, info.value});
  return points;
}

template <typename Batch>
BatchOrder orderFromChain(const Batch& batch) {
  const auto* chained = timelineOf(batch.pNext);
  const VkTimelineSemaphoreSubmitInfo timeline = chained != nullptr ? *chained : VkTimelineSemaphoreSubmitInfo{};
  return {pointsOf({batch.pWaitSemaphores, batch.waitSemaphoreCount}, timeline.pWaitSemaphoreValues,
                   timeline.waitSemaphoreValueCount),
          pointsOf({batch.pSignalSemaphores, batch.signalSemaphoreCount}, timeline.pSignalSemaphoreValues,
                   timeline.signalSemaphoreValueCount)};
}

}  // namespace

BatchOrder orderOf(const VkSubmitInfo& batch) { return orderFromChain(batch); }
BatchOrder orderOf(const VkBindSparseInfo& batch) { return orderFromChain(batch); }

BatchOrder orderOf(const VkSubmitInfo2& batch) {
  return {pointsOf({batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount}),
          pointsOf({batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount})};
}

template <typename Item>
Item* BatchCopies::keep(const Item* items, uint32_t count) {
  if (items == nullptr || count == 0) return nullptr;
  const auto array = std::make_shared<std::vector<Item>>(items, items + count);
  arrays_.push_back(array);
  if constexpr (requires { items->pNext; }) {
    for (Item& item : *array) item.pNext = nullptr;
  }
  return array->data();
}

template <typename Binds>
const Binds* BatchCopies::keepBinds(const Binds* binds, uint32_t count) {
  Binds* kept = keep(binds, count);
  for (uint32_t i = 0; kept != nullptr && i < count; ++i) kept[i].pBinds = keep(kept[i].pBinds, kept[i].bindCount);
  return kept;
}

template <typename Batch>
void BatchCopies::keepSemaphores(Batch& batch) {
  batch.pWaitSemaphores = keep(batch.pWaitSemaphores, batch.waitSemaphoreCount);
  batch.pSignalSemaphores = keep(batch.pSignalSemaphores, batch.signalSemaphoreCount);
  VkTimelineSemaphoreSubmitInfo* timeline = keep(timelineOf(batch.pNext), 1);
  batch.pNext = timeline;
  if (timeline == nullptr) return;
  timeline->pWaitSemaphoreValues = keep(timeline->pWaitSemaphoreValues, timeline->waitSemaphoreValueCount);
  timeline->pSignalSemaphoreValues = keep(timeline->pSignalSemaphoreValues, timeline->signalSemaphoreValueCount);
}

const VkSubmitInfo* BatchCopies::copy(VkSubmitInfo batch) {
  keepSemaphores(batch);
  batch.pWaitDstStageMask = keep(batch.pWaitDstStageMask, batch.waitSemaphoreCount);
  batch.pCommandBuffers = keep(batch.pCommandBuffers, batch.commandBufferCount);
  return &(*keep(&batch, 1) = batch);
}

const VkSubmitInfo2* BatchCopies::copy(VkSubmitInfo2 batch) {
  batch.pWaitSemaphoreInfos = keep(batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount);
  batch.pCommandBufferInfos = keep(batch.pCommandBufferInfos, batch.commandBufferInfoCount);
  batch.pSignalSemaphoreInfos = keep(batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount);
  return keep(&batch, 1);
}

const VkBindSparseInfo* BatchCopies::copy(VkBindSparseInfo batch) {
  keepSemaphores(batch);
  batch.pBufferBinds = keepBinds(batch.pBufferBinds, batch.bufferBindCount);
  batch.pImageOpaqueBinds = keepBinds(batch.pImageOpaqueBinds, batch.imageOpaqueBindCount);
  batch.pImageBinds = keepBinds(batch.pImageBinds, batch.imageBindCount);
  return &(*keep(&batch, 1) = batch);
}

}  // namespace clasp::simulator
