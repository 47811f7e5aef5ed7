#include "simulator/split/batches.h"

#include "simulator/split/recording.h"
#include "vk/submissions.h"

namespace clasp::simulator {
namespace {

SemaphoreUse useOf(VkSemaphore semaphore, uint64_t value, const Timelines& timelines) {
  return {semaphore, timelines.find(handleBits(semaphore)) ? std::optional(value) : std::nullopt};
}

template <typename Batch>
void noteSemaphores(QueueOperation& operation, const Batch& batch, const Timelines& timelines) {
  const auto* chained =
      findInChain<VkTimelineSemaphoreSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = chained != nullptr ? *chained : VkTimelineSemaphoreSubmitInfo{};
  const auto valueAt = [](const uint64_t* array, uint32_t count, uint32_t i) {
    return array != nullptr && i < count ? array[i] : 0;
  };
  for (uint32_t i = 0; i < batch.waitSemaphoreCount; ++i) {
    const uint64_t value = valueAt(values.pWaitSemaphoreValues, values.waitSemaphoreValueCount, i);
    operation.waits.push_back(useOf(batch.pWaitSemaphores[i], value, timelines));
  }
  for (uint32_t i = 0; i < batch.signalSemaphoreCount; ++i) {
    const uint64_t value = valueAt(values.pSignalSemaphoreValues, values.signalSemaphoreValueCount, i);
    operation.signals.push_back(useOf(batch.pSignalSemaphores[i], value, timelines));
  }
}

void noteSemaphores(QueueOperation& operation, const VkSubmitInfo2& batch, const Timelines& timelines) {
  for (const auto& wait : std::span(batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount)) {
    operation.waits.push_back(useOf(wait.semaphore, wait.value, timelines));
  }
  for (const auto& signal : std::span(batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount)) {
    operation.signals.push_back(useOf(signal.semaphore, signal.value, timelines));
  }
}

/// The part of a batch between two interludes. The first has the batch's waits, and the last its signals.
struct Stretch {
  std::vector<VkCommandBuffer> commands;
  Interlude after;
};

void submit(Lane& lane, VkSubmitInfo batch, const Stretch& stretch, bool isFirst, VkFence fence) {
  batch.commandBufferCount = static_cast<uint32_t>(stretch.commands.size());
  batch.pCommandBuffers = stretch.commands.data();
  if (!isFirst) batch.waitSemaphoreCount = 0;
  if (stretch.after) batch.signalSemaphoreCount = 0;
  // The other structures of the chain describe the whole batch, and have arrays as long as its own.
  VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO};
  const auto* chained = findInChain<VkTimelineSemaphoreSubmitInfo>(batch.pNext, values.sType);
  if (chained != nullptr) values = *chained;
  values.pNext = nullptr;
  if (!isFirst) values.waitSemaphoreValueCount = 0;
  if (stretch.after) values.signalSemaphoreValueCount = 0;
  batch.pNext = chained != nullptr ? &values : nullptr;
  lane.issue(&DeviceDispatch::QueueSubmit, 1U, &batch, fence);
}

void submit(Lane& lane, VkSubmitInfo2 batch, const Stretch& stretch, bool isFirst, VkFence fence) {
  std::vector<VkCommandBufferSubmitInfo> infos;
  infos.reserve(stretch.commands.size());
  for (const VkCommandBuffer commands : stretch.commands) {
    infos.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands});
  }
  batch.commandBufferInfoCount = static_cast<uint32_t>(infos.size());
  batch.pCommandBufferInfos = infos.data();
  if (!isFirst) batch.waitSemaphoreInfoCount = 0;
  if (stretch.after) {
    batch.signalSemaphoreInfoCount = 0;
    batch.pNext = nullptr;
  }
  lane.issue(&DeviceDispatch::QueueSubmit2, 1U, &batch, fence);
}

template <typename Batch>
bool hasSequels(const Batch& batch) {
  for (uint32_t i = 0; i < commandBufferCount(batch); ++i) {
    if (!sequelsOf(commandBufferAt(batch, i)).empty()) return true;
  }
  return false;
}

template <typename Batch>
void issueInStretches(QueueOperation& operation, const Batch& batch) {
  std::vector<Stretch> stretches(1);
  uint32_t family = 0;
  for (uint32_t i = 0; i < commandBufferCount(batch); ++i) {
    const VkCommandBuffer handle = commandBufferAt(batch, i);
    stretches.back().commands.push_back(handle);
    for (const Sequel& sequel : sequelsOf(handle)) {
      family = CommandBuffer::find(handle)->queueFamily;
      stretches.back().after = sequel.before;
      stretches.push_back({{sequel.commands}});
    }
  }
  operation.issue = [batch, family, stretches = std::move(stretches), fence = operation.fence](Lane& lane) {
    lane.family = family;
    for (const Stretch& stretch : stretches) {
      submit(lane, batch, stretch, &stretch == stretches.data(), stretch.after ? VK_NULL_HANDLE : fence);
      if (stretch.after) (*stretch.after)(lane);
    }
  };
}

template <auto Command, typename Batch>
void describeAs(QueueOperation& operation, Batch batch, const Timelines& timelines) {
  noteSemaphores(operation, batch, timelines);
  deepen(operation.kept, batch);
  if constexpr (!std::is_same_v<Batch, VkBindSparseInfo>) {
    if (hasSequels(batch)) return issueInStretches(operation, batch);
  }
  operation.issue = [batch, fence = operation.fence](Lane& lane) { lane.issue(Command, 1U, &batch, fence); };
}

}  // namespace

bool isSplit(const VkSubmitInfo& batch) { return hasSequels(batch); }
bool isSplit(const VkSubmitInfo2& batch) { return hasSequels(batch); }

void describe(QueueOperation& operation, const VkSubmitInfo& batch, const Timelines& timelines) {
  describeAs<&DeviceDispatch::QueueSubmit>(operation, batch, timelines);
}

void describe(QueueOperation& operation, const VkSubmitInfo2& batch, const Timelines& timelines) {
  describeAs<&DeviceDispatch::QueueSubmit2>(operation, batch, timelines);
}

void describe(QueueOperation& operation, const VkBindSparseInfo& batch, const Timelines& timelines) {
  describeAs<&DeviceDispatch::QueueBindSparse>(operation, batch, timelines);
}

}  // namespace clasp::simulator
