// Loses the device at a chosen build. Work after that build never runs, and waits return VK_ERROR_DEVICE_LOST.
#include <algorithm>
#include <cstdio>

#include "simulator/simulated_device.h"
#include "vk/submissions.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

bool isLost(SimulatedDevice& device) {
  if (device.drained == VK_NULL_HANDLE) return false;
  if (std::atomic_ref(device.status.as<DeviceStatus>()->lost).load() == 0) return false;
  // The program will now destroy everything, so the real driver must have finished with it. The timeout is for a
  // batch that waits on a semaphore which the program will now never signal.
  constexpr uint64_t kTimeoutNanoseconds = 2'000'000'000;
  const std::lock_guard lock(device.lossMutex);
  device.vk.WaitForFences(device.handle, 1, &device.drained, VK_TRUE, kTimeoutNanoseconds);
  return true;
}

template <auto Next, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL failOnceLost(Handle handle, Args... args) {
  auto& device = SimulatedDevice::of(handle);
  if (isLost(device)) return VK_ERROR_DEVICE_LOST;
  const VkResult result = (device.vk.*Next)(handle, args...);
  return isLost(device) ? VK_ERROR_DEVICE_LOST : result;
}

template <auto Next, typename... Args>
VKAPI_ATTR void VKAPI_CALL dropAfterFatalBuild(VkCommandBuffer handle, Args... args) {
  const SimulatedCommandBuffer* buffer = SimulatedCommandBuffer::find(handle);
  if (buffer == nullptr || !buffer->losesDevice) (Device::of(handle).vk.*Next)(handle, args...);
}

bool losesDevice(VkCommandBuffer handle) {
  const SimulatedCommandBuffer* buffer = SimulatedCommandBuffer::find(handle);
  return buffer != nullptr && buffer->losesDevice;
}

VKAPI_ATTR void VKAPI_CALL CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* handles) {
  if (SimulatedCommandBuffer* buffer = SimulatedCommandBuffer::find(handle)) {
    if (buffer->losesDevice) return;
    const auto before = static_cast<uint32_t>(std::find_if(handles, handles + count, losesDevice) - handles);
    buffer->losesDevice = before < count;
    count = std::min(count, before + 1);
    buffer->execute({handles, count});
  }
  Device::of(handle).vk.CmdExecuteCommands(handle, count, handles);
}

/// Later batches keep their semaphores and lose their command buffers, so that nothing waits for ever.
template <auto Next, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submitUpToFatalBuild(VkQueue queue, uint32_t count, const Batch* originals,
                                                    VkFence fence) {
  auto& device = SimulatedDevice::of(queue);
  if (isLost(device)) return VK_ERROR_DEVICE_LOST;
  std::vector<Batch> batches;
  if (!attempt([&] { batches.assign(originals, originals + count); })) return VK_ERROR_OUT_OF_HOST_MEMORY;

  const std::lock_guard lock(device.lossMutex);
  const bool alreadySubmitted = device.fatalBuildSubmitted;
  for (Batch& batch : batches) {
    uint32_t kept = 0;
    while (kept < commandBufferCount(batch) && !device.fatalBuildSubmitted) {
      device.fatalBuildSubmitted = losesDevice(commandBufferAt(batch, kept++));
    }
    setCommandBufferCount(batch, kept);
  }
  const VkResult result = (device.vk.*Next)(queue, count, batches.data(), fence);
  if (device.fatalBuildSubmitted && !alreadySubmitted) device.vk.QueueSubmit(queue, 0, nullptr, device.drained);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetDeviceFaultInfoEXT(VkDevice handle, VkDeviceFaultCountsEXT* counts,
                                                     VkDeviceFaultInfoEXT* info) {
  auto& device = SimulatedDevice::of(handle);
  const uint32_t faults = isLost(device) ? 1 : 0;
  counts->addressInfoCount = info == nullptr ? faults : std::min(counts->addressInfoCount, faults);
  counts->vendorInfoCount = 0;
  counts->vendorBinarySize = 0;
  if (info == nullptr) return VK_SUCCESS;
  std::snprintf(info->description, sizeof info->description, "%s", faults != 0 ? "simulated device loss" : "");
  if (counts->addressInfoCount != 0 && info->pAddressInfos != nullptr) {
    *info->pAddressInfos = {VK_DEVICE_FAULT_ADDRESS_TYPE_READ_INVALID_EXT,
                            device.status.as<DeviceStatus>()->faultAddress, 1};
  }
  return counts->addressInfoCount < faults ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace

#define CLASP_FAIL(name) CLASP_HOOK_AS(name, failOnceLost<&DeviceDispatch::name>)
#define CLASP_DROP(name) CLASP_HOOK_AS(name, dropAfterFatalBuild<&DeviceDispatch::name>)

HookTable deviceLossHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK_AS(QueueSubmit, submitUpToFatalBuild<&DeviceDispatch::QueueSubmit>),
      CLASP_HOOK_AS(QueueSubmit2, submitUpToFatalBuild<&DeviceDispatch::QueueSubmit2>),
      CLASP_HOOK(CmdExecuteCommands),
      CLASP_FAIL(QueueWaitIdle),
      CLASP_FAIL(DeviceWaitIdle),
      CLASP_FAIL(WaitForFences),
      CLASP_FAIL(GetFenceStatus),
      CLASP_FAIL(WaitSemaphores),
      CLASP_FAIL(GetSemaphoreCounterValue),
      CLASP_FAIL(GetEventStatus),
      CLASP_FAIL(GetQueryPoolResults),
      CLASP_FAIL(QueuePresentKHR),
      CLASP_DROP(CmdDispatch),
      CLASP_DROP(CmdDispatchBase),
      CLASP_DROP(CmdDispatchIndirect),
      CLASP_DROP(CmdFillBuffer),
      CLASP_DROP(CmdUpdateBuffer),
      CLASP_DROP(CmdCopyBuffer),
      CLASP_DROP(CmdCopyBuffer2),
      CLASP_DROP(CmdTraceRaysKHR),
      CLASP_DROP(CmdTraceRaysIndirectKHR),
      CLASP_DROP(CmdTraceRaysIndirect2KHR),
  };
  return hooks;
}

HookTable deviceFaultHooks() {
  static const Hook hooks[] = {CLASP_PROVIDE(GetDeviceFaultInfoEXT)};
  return hooks;
}

}  // namespace clasp::simulator
