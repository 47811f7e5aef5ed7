#include "track/queues/queue_events.h"

#include "vk/submissions.h"

namespace clasp {
namespace {

VkResult observe(const QueueEvents& events, const Wait& wait, VkResult result) {
  result == VK_ERROR_DEVICE_LOST ? events.deviceLost(wait.command) : events.waited(wait);
  return result;
}

template <auto Next, HookedName Name, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL observed(Handle handle, Args... args) {
  const auto& self = QueueEvents::of(handle);
  return observe(self, {Name.text}, (self.next.*Next)(handle, args...));
}

template <auto Next, HookedName Name, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL waitIdle(Handle handle) {
  const auto& self = QueueEvents::of(handle);
  const VkResult result = (self.next.*Next)(handle);
  VkQueue queue = VK_NULL_HANDLE;  // NOLINT(misc-const-correctness): only for a device.
  if constexpr (std::is_same_v<Handle, VkQueue>) queue = handle;
  return observe(self, {.command = Name.text, .idle = result == VK_SUCCESS, .idleQueue = queue}, result);
}

template <auto Next, HookedName Name, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* batches, VkFence fence) {
  const auto& self = QueueEvents::of(queue);
  self.waited({Name.text});
  for (const Batch& batch : std::span(batches, count)) {
    for (uint32_t i = 0; i < commandBufferCount(batch); ++i) {
      if (CommandBuffer* buffer = CommandBuffer::find(commandBufferAt(batch, i))) self.submitting(queue, *buffer);
    }
  }
  self.aboutToSubmit(queue, fence);
  const VkResult result = (self.next.*Next)(queue, count, batches, fence);
  if (result == VK_ERROR_DEVICE_LOST) {
    self.deviceLost(Name.text);
  } else if (result != VK_SUCCESS) {
    self.submitFailed(queue);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL WaitForFences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                                             uint64_t timeout) {
  const auto& self = QueueEvents::of(handle);
  return observe(self, {"vkWaitForFences", {fences, count}},
                 self.next.WaitForFences(handle, count, fences, all, timeout));
}

VKAPI_ATTR VkResult VKAPI_CALL GetFenceStatus(VkDevice handle, VkFence fence) {
  const auto& self = QueueEvents::of(handle);
  return observe(self, {"vkGetFenceStatus", {&fence, 1}}, self.next.GetFenceStatus(handle, fence));
}

}  // namespace

QueueEvents::QueueEvents(TrackedDevice& host) : Feature(host) {
  intercept({
      CLASP_NAMED_HOOK(QueueSubmit, submit),
      CLASP_NAMED_HOOK(QueueSubmit2, submit),
      CLASP_NAMED_HOOK(QueueWaitIdle, waitIdle),
      CLASP_NAMED_HOOK(DeviceWaitIdle, waitIdle),
      CLASP_NAMED_HOOK(QueueBindSparse, observed),
      CLASP_HOOK(WaitForFences),
      CLASP_HOOK(GetFenceStatus),
      CLASP_NAMED_HOOK(WaitSemaphores, observed),
      CLASP_NAMED_HOOK(GetSemaphoreCounterValue, observed),
      CLASP_NAMED_HOOK(GetEventStatus, observed),
      CLASP_NAMED_HOOK(GetQueryPoolResults, observed),
      CLASP_NAMED_HOOK(QueuePresentKHR, observed),
      CLASP_NAMED_HOOK(AcquireNextImageKHR, observed),
      CLASP_NAMED_HOOK(AcquireNextImage2KHR, observed),
      CLASP_NAMED_HOOK(WaitForPresentKHR, observed),
      CLASP_NAMED_HOOK(WaitForPresent2KHR, observed),
      CLASP_NAMED_HOOK(CreateSwapchainKHR, observed),
      CLASP_NAMED_HOOK(CreateSharedSwapchainsKHR, observed),
      CLASP_NAMED_HOOK(GetSwapchainStatusKHR, observed),
      CLASP_NAMED_HOOK(GetSwapchainCounterEXT, observed),
      CLASP_NAMED_HOOK(GetRefreshCycleDurationGOOGLE, observed),
      CLASP_NAMED_HOOK(GetPastPresentationTimingGOOGLE, observed),
#ifdef VK_EXT_present_timing
      CLASP_NAMED_HOOK(GetPastPresentationTimingEXT, observed),
#endif
  });
}

}  // namespace clasp
