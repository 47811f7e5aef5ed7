// Barriers: submits, and every way in which the host learns that work is done.
#include "validation/features/barriers/barriers.h"
#include "vk/submissions.h"

namespace clasp::validation {
namespace {

template <typename Batch>
uint64_t valueOf(const Batch& batch, uint32_t index, bool signals) {
  const auto* values =
      findInChain<VkTimelineSemaphoreSubmitInfo>(batch.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  if (values == nullptr || index >= (signals ? values->signalSemaphoreValueCount : values->waitSemaphoreValueCount))
    return 0;
  const uint64_t* list = signals ? values->pSignalSemaphoreValues : values->pWaitSemaphoreValues;
  return list != nullptr ? list[index] : 0;
}

VkSemaphoreSubmitInfo waitAt(const VkSubmitInfo2& batch, uint32_t i) { return batch.pWaitSemaphoreInfos[i]; }
VkSemaphoreSubmitInfo signalAt(const VkSubmitInfo2& batch, uint32_t i) { return batch.pSignalSemaphoreInfos[i]; }
std::pair<uint32_t, uint32_t> semaphoreCounts(const VkSubmitInfo2& batch) {
  return {batch.waitSemaphoreInfoCount, batch.signalSemaphoreInfoCount};
}

VkSemaphoreSubmitInfo waitAt(const VkSubmitInfo& batch, uint32_t i) {
  return {.semaphore = batch.pWaitSemaphores[i],
          .value = valueOf(batch, i, false),
          .stageMask = batch.pWaitDstStageMask[i]};
}
VkSemaphoreSubmitInfo signalAt(const VkSubmitInfo& batch, uint32_t i) {
  return {.semaphore = batch.pSignalSemaphores[i],
          .value = valueOf(batch, i, true),
          .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}
std::pair<uint32_t, uint32_t> semaphoreCounts(const VkSubmitInfo& batch) {
  return {batch.waitSemaphoreCount, batch.signalSemaphoreCount};
}

template <typename Batch>
void replayBatch(RaceFinder& finder, size_t queue, const Batch& batch) {
  Timeline& timeline = finder.timeline;
  const auto [waits, signals] = semaphoreCounts(batch);
  for (uint32_t i = 0; i < waits; ++i) {
    const VkSemaphoreSubmitInfo wait = waitAt(batch, i);
    Clock clock;
    timeline.waitSemaphore(handleBits(wait.semaphore), wait.value, clock);
    timeline.apply(queue, destinationsOf(wait.stageMask), clock);
  }
  for (uint32_t i = 0; i < commandBufferCount(batch); ++i) {
    const CommandBuffer* buffer = CommandBuffer::find(commandBufferAt(batch, i));
    // One that the layer had no memory for may hold any barrier.
    if (buffer == nullptr) throw std::bad_alloc();
    finder.replay(queue, *buffer);
  }
  for (uint32_t i = 0; i < signals; ++i) {
    const VkSemaphoreSubmitInfo signal = signalAt(batch, i);
    timeline.signalSemaphore(handleBits(signal.semaphore), signal.value,
                             timeline.capture(queue, sourcesOf(signal.stageMask)));
  }
}

template <auto Next, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue handle, uint32_t count, const Batch* batches, VkFence fence) {
  auto& self = Barriers::of(handle);
  self.edit([&](RaceFinder& finder) {
    const size_t queue = finder.beginSubmit(handle);
    if (finder.timeline.queuesInUse() > 1) self.usesSeveralQueues.store(true, std::memory_order_relaxed);
    for (const Batch& batch : std::span(batches, count)) replayBatch(finder, queue, batch);
    if (fence != VK_NULL_HANDLE) finder.timeline.signalFence(queue, handleBits(fence));
    finder.endSubmit();
  });
  const VkResult result = (self.next.*Next)(handle, count, batches, fence);
  if (result != VK_SUCCESS) self.edit([](RaceFinder& finder) { finder.startAfresh(); });
  return result;
}

/// Binding is ordered with a queue's commands only through semaphores.
VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo* batches,
                                               VkFence fence) {
  auto& self = Barriers::of(handle);
  self.edit([&](RaceFinder& finder) {
    Clock clock = finder.timeline.host();
    for (const VkBindSparseInfo& batch : std::span(batches, count)) {
      for (uint32_t i = 0; i < batch.waitSemaphoreCount; ++i) {
        finder.timeline.waitSemaphore(handleBits(batch.pWaitSemaphores[i]), valueOf(batch, i, false), clock);
      }
      for (uint32_t i = 0; i < batch.signalSemaphoreCount; ++i) {
        finder.timeline.signalSemaphore(handleBits(batch.pSignalSemaphores[i]), valueOf(batch, i, true), clock);
      }
    }
    if (fence != VK_NULL_HANDLE) finder.timeline.store(handleBits(fence), clock);
  });
  return self.next.QueueBindSparse(handle, count, batches, fence);
}

// An image is acquired again only after the waits of its last presentation.

uint64_t keyOf(VkSwapchainKHR swapchain, uint32_t image) { return ~handleBits(swapchain) + (uint64_t{image} << 56); }

VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR* info) {
  auto& self = Barriers::of(handle);
  self.edit([&](RaceFinder& finder) {
    Clock clock;
    for (VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount)) {
      finder.timeline.waitSemaphore(handleBits(semaphore), 0, clock);
    }
    const auto* fences =
        findInChain<VkSwapchainPresentFenceInfoEXT>(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    for (uint32_t i = 0; i < info->swapchainCount; ++i) {
      finder.timeline.store(keyOf(info->pSwapchains[i], info->pImageIndices[i]), clock);
      if (fences != nullptr) finder.timeline.store(handleBits(fences->pFences[i]), clock);
    }
  });
  return self.next.QueuePresentKHR(handle, info);
}

void noteAcquired(Timeline& timeline, VkSwapchainKHR swapchain, uint32_t image, VkSemaphore semaphore, VkFence fence) {
  const Clock clock = timeline.stored(keyOf(swapchain, image));
  if (semaphore != VK_NULL_HANDLE) timeline.signalSemaphore(handleBits(semaphore), 0, clock);
  if (fence != VK_NULL_HANDLE) timeline.store(handleBits(fence), clock);
}

/// Calls `Note` with the timeline and the arguments, if the command has had its effect.
template <auto Next, const auto& Note, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL afterSuccess(Handle handle, Args... args) {
  auto& self = Barriers::of(handle);
  const VkResult result = (self.next.*Next)(handle, args...);
  if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR || result == VK_EVENT_SET) {
    self.edit([&](RaceFinder& finder) { Note(finder.timeline, handle, args...); });
  }
  return result;
}

constexpr auto kAcquired = [](Timeline& timeline, VkDevice /*device*/, VkSwapchainKHR swapchain, uint64_t /*timeout*/,
                              VkSemaphore semaphore, VkFence fence,
                              const uint32_t* image) { noteAcquired(timeline, swapchain, *image, semaphore, fence); };

constexpr auto kAcquired2 = [](Timeline& timeline, VkDevice /*device*/, const VkAcquireNextImageInfoKHR* info,
                               const uint32_t* image) {
  noteAcquired(timeline, info->swapchain, *image, info->semaphore, info->fence);
};

constexpr auto kQueueIdle = [](Timeline& timeline, VkQueue queue) { timeline.hostWaitsForQueue(queue); };
constexpr auto kAllDone = [](Timeline& timeline, auto... /*arguments*/) { timeline.hostWaits(timeline.everything()); };

/// Which commands wrote the queries is not known.
constexpr auto kQueryResults = [](Timeline& timeline, VkDevice /*device*/, VkQueryPool /*pool*/, uint32_t /*first*/,
                                  uint32_t /*count*/, size_t /*size*/, void* /*data*/, VkDeviceSize /*stride*/,
                                  VkQueryResultFlags flags) {
  if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) kAllDone(timeline);
};

constexpr auto kSignalled = [](Timeline& timeline, VkDevice /*device*/, auto object) {
  timeline.hostWaits(timeline.stored(handleBits(object)));
};

constexpr auto kFences = [](Timeline& timeline, VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                            uint64_t /*timeout*/) {
  for (VkFence fence : std::span(fences, count)) {
    if (all != VK_FALSE || count == 1 || Device::of(device).vk.GetFenceStatus(device, fence) == VK_SUCCESS)
      kSignalled(timeline, device, fence);
  }
};

constexpr auto kSemaphores = [](Timeline& timeline, VkDevice device, const VkSemaphoreWaitInfo* info,
                                uint64_t /*timeout*/) {
  for (uint32_t i = 0; i < info->semaphoreCount; ++i) {
    uint64_t reached = info->pValues[i];
    if ((info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0) {
      Device::of(device).vk.GetSemaphoreCounterValue(device, info->pSemaphores[i], &reached);
    }
    if (reached >= info->pValues[i]) timeline.hostWaitsForSemaphore(handleBits(info->pSemaphores[i]), info->pValues[i]);
  }
};

constexpr auto kCounter = [](Timeline& timeline, VkDevice /*device*/, VkSemaphore semaphore, const uint64_t* value) {
  timeline.hostWaitsForSemaphore(handleBits(semaphore), *value);
};

constexpr auto kHostSignal = [](Timeline& timeline, VkDevice /*device*/, const VkSemaphoreSignalInfo* info) {
  timeline.signalSemaphore(handleBits(info->semaphore), info->value, timeline.host());
};

constexpr auto kHostEvent = [](Timeline& timeline, VkDevice /*device*/, VkEvent event) {
  timeline.forget(handleBits(event));
};

constexpr auto kNewSemaphore = [](Timeline& timeline, VkDevice /*device*/, const VkSemaphoreCreateInfo* info,
                                  const VkAllocationCallbacks* /*allocator*/, const VkSemaphore* semaphore) {
  const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  const bool counts = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  timeline.createSemaphore(handleBits(*semaphore), counts, counts ? type->initialValue : 0);
};

template <auto Next, typename Handle>
VKAPI_ATTR void VKAPI_CALL destroy(VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  auto& self = Barriers::of(handle);
  self.edit([&](RaceFinder& finder) {
    if constexpr (std::is_same_v<Handle, VkSwapchainKHR>) {
      constexpr uint32_t kMostImages = 64;
      for (uint32_t image = 0; image < kMostImages; ++image) finder.timeline.forget(keyOf(object, image));
    }
    finder.timeline.forget(handleBits(object));
    finder.suspects.forget(handleBits(object));
  });
  (self.next.*Next)(handle, object, allocator);
}

}  // namespace

#define CLASP_AFTER(name, note) CLASP_HOOK_AS(name, afterSuccess<&DeviceDispatch::name, note>)
#define CLASP_FORGET(name) CLASP_HOOK_AS(name, destroy<&DeviceDispatch::name>)

void Barriers::hookQueues() {
  intercept({
      CLASP_HOOK_AS(QueueSubmit, submit<&DeviceDispatch::QueueSubmit>),
      CLASP_HOOK_AS(QueueSubmit2, submit<&DeviceDispatch::QueueSubmit2>),
      CLASP_HOOK(QueueBindSparse),
      CLASP_HOOK(QueuePresentKHR),
      CLASP_AFTER(AcquireNextImageKHR, kAcquired),
      CLASP_AFTER(AcquireNextImage2KHR, kAcquired2),
      CLASP_AFTER(QueueWaitIdle, kQueueIdle),
      CLASP_AFTER(DeviceWaitIdle, kAllDone),
      CLASP_AFTER(WaitForPresentKHR, kAllDone),
      CLASP_AFTER(WaitForPresent2KHR, kAllDone),
      CLASP_AFTER(GetQueryPoolResults, kQueryResults),
      CLASP_AFTER(WaitForFences, kFences),
      CLASP_AFTER(GetFenceStatus, kSignalled),
      CLASP_AFTER(GetEventStatus, kSignalled),
      CLASP_AFTER(WaitSemaphores, kSemaphores),
      CLASP_AFTER(GetSemaphoreCounterValue, kCounter),
      CLASP_AFTER(SignalSemaphore, kHostSignal),
      CLASP_AFTER(SetEvent, kHostEvent),
      CLASP_AFTER(ResetEvent, kHostEvent),
      CLASP_AFTER(CreateSemaphore, kNewSemaphore),
      CLASP_FORGET(DestroySemaphore),
      CLASP_FORGET(DestroyFence),
      CLASP_FORGET(DestroyEvent),
      CLASP_FORGET(DestroySwapchainKHR),
      CLASP_FORGET(DestroyPipeline),
      CLASP_FORGET(DestroyShaderEXT),
  });
}

Barriers::Barriers(ValidatedDevice& host) : Feature(host), finder_(host, host.facts.queueCount) {
  hookRecording();
  hookQueues();
  device.checks->monitor.finished.subscribe(
      [this](VkQueue /*queue*/, const Execution& execution, uint32_t /*findings*/) {
        edit([&](RaceFinder& finder) { finder.finish(execution); });
      });
}

void startBarriers(ValidatedDevice& device) {
  if (device.checks != nullptr && device.settings.barrierChecks) device.require<Barriers>();
}

}  // namespace clasp::validation
