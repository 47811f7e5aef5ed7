// Submits, and every call by which a program learns that work is done or that the device is lost.
#include "validation/intercepts/intercepts.h"
#include "validation/intercepts/named_hook.h"
#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

VkResult observe(DeviceChecks& checks, const char* command, VkResult result, std::span<const VkFence> fences = {}) {
  if (result == VK_ERROR_DEVICE_LOST) {
    checks.monitor.reportLoss(command);
  } else {
    checks.monitor.poll();
    checks.unbinds.settle(fences);
  }
  return result;
}

template <auto Next, CommandName Name, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL observed(Handle handle, Args... args) {
  auto& device = ValidatedDevice::of(handle);
  return observe(*device.checks, Name.text, (device.vk.*Next)(handle, args...));
}

template <auto Next, CommandName Name, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL waitIdle(Handle handle) {
  auto& device = ValidatedDevice::of(handle);
  const VkResult result = (device.vk.*Next)(handle);
  VkQueue queue = VK_NULL_HANDLE;
  if constexpr (std::is_same_v<Handle, VkQueue>) queue = handle;
  if (result == VK_SUCCESS) device.checks->unbinds.settleIdle(queue);
  return observe(*device.checks, Name.text, result);
}

template <auto Next, CommandName Name, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const Batch* batches, VkFence fence) {
  auto& device = ValidatedDevice::of(queue);
  DeviceChecks& checks = *device.checks;
  observe(checks, Name.text, VK_SUCCESS);
  const size_t expected = checks.monitor.expect(queue, std::span(batches, count));
  const VkResult result = (device.vk.*Next)(queue, count, batches, fence);
  if (result == VK_ERROR_DEVICE_LOST) {
    checks.monitor.reportLoss(Name.text);
  } else if (result != VK_SUCCESS) {
    checks.monitor.cancel(queue, expected);
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo* batches,
                                               VkFence fence) {
  DeviceChecks& checks = *ValidatedDevice::of(queue).checks;
  return observe(checks, "vkQueueBindSparse", checks.unbinds.bind(queue, {batches, count}, fence));
}

VKAPI_ATTR VkResult VKAPI_CALL WaitForFences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                                             uint64_t timeout) {
  auto& device = ValidatedDevice::of(handle);
  return observe(*device.checks, "vkWaitForFences", device.vk.WaitForFences(handle, count, fences, all, timeout),
                 {fences, count});
}

VKAPI_ATTR VkResult VKAPI_CALL GetFenceStatus(VkDevice handle, VkFence fence) {
  auto& device = ValidatedDevice::of(handle);
  return observe(*device.checks, "vkGetFenceStatus", device.vk.GetFenceStatus(handle, fence), {&fence, 1});
}

}  // namespace

HookTable queueHooks() {
  static const Hook hooks[] = {
      CLASP_NAMED_HOOK(QueueSubmit, submit),
      CLASP_NAMED_HOOK(QueueSubmit2, submit),
      CLASP_NAMED_HOOK(QueueWaitIdle, waitIdle),
      CLASP_NAMED_HOOK(DeviceWaitIdle, waitIdle),
      CLASP_HOOK(QueueBindSparse),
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
  };
  return hooks;
}

}  // namespace clasp::validation
