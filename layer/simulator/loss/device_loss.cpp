// Loses the device at a chosen build. Work after that build never runs, and waits return VK_ERROR_DEVICE_LOST.
#include <algorithm>
#include <cstdio>

#include "simulator/objects/simulated_device.h"
#include "vk/submissions.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

struct Loss : Feature<Loss, SimulatedDevice> {
  explicit Loss(SimulatedDevice& host);
  ~Loss() override {
    if (drained != VK_NULL_HANDLE) device.vk.DestroyFence(device.handle, drained, nullptr);
  }

  std::atomic<uint32_t> buildsRecorded{0};
  std::mutex mutex;
  bool fatalBuildSubmitted = false;
  /// Signalled once the submission with the fatal build has drained.
  VkFence drained = VK_NULL_HANDLE;
};

struct Doom final : CommandBufferPart {
  explicit Doom(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override { losesDevice = false; }

  /// It holds the build that loses the device, so no later work is recorded into it.
  bool losesDevice = false;
};

bool losesDevice(VkCommandBuffer handle) {
  const CommandBuffer* buffer = CommandBuffer::find(handle);
  return buffer != nullptr && buffer->part<Doom>().losesDevice;
}

bool isLost(Loss& self) {
  const SimulatedDevice& device = self.device;
  if (self.drained == VK_NULL_HANDLE) return false;
  if (std::atomic_ref(device.status.as<DeviceStatus>()->lost).load() == 0) return false;
  // The program will now destroy everything, so the real driver must have finished with it. The timeout is for a
  // batch that waits on a semaphore which the program will now never signal.
  constexpr uint64_t kTimeoutNanoseconds = 2'000'000'000;
  const std::lock_guard lock(self.mutex);
  device.vk.WaitForFences(device.handle, 1, &self.drained, VK_TRUE, kTimeoutNanoseconds);
  return true;
}

template <auto Next, typename Handle, typename... Args>
VKAPI_ATTR VkResult VKAPI_CALL failOnceLost(Handle handle, Args... args) {
  auto& self = Loss::of(handle);
  if (isLost(self)) return VK_ERROR_DEVICE_LOST;
  const VkResult result = (self.next.*Next)(handle, args...);
  return isLost(self) ? VK_ERROR_DEVICE_LOST : result;
}

template <auto Next, typename... Args>
VKAPI_ATTR void VKAPI_CALL dropAfterFatalBuild(VkCommandBuffer handle, Args... args) {
  if (!losesDevice(handle)) (Loss::of(handle).next.*Next)(handle, args...);
}

VKAPI_ATTR void VKAPI_CALL CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* handles) {
  if (losesDevice(handle)) return;
  if (const CommandBuffer* buffer = CommandBuffer::find(handle)) {
    const auto before = static_cast<uint32_t>(std::find_if(handles, handles + count, losesDevice) - handles);
    buffer->part<Doom>().losesDevice = before < count;
    count = std::min(count, before + 1);
  }
  Loss::of(handle).next.CmdExecuteCommands(handle, count, handles);
}

/// Later batches keep their semaphores and lose their command buffers, so that nothing waits for ever.
template <auto Next, typename Batch>
VKAPI_ATTR VkResult VKAPI_CALL submitUpToFatalBuild(VkQueue queue, uint32_t count, const Batch* originals,
                                                    VkFence fence) {
  auto& self = Loss::of(queue);
  if (isLost(self)) return VK_ERROR_DEVICE_LOST;
  std::vector<Batch> batches;
  if (!attempt([&] { batches.assign(originals, originals + count); })) return VK_ERROR_OUT_OF_HOST_MEMORY;

  const std::lock_guard lock(self.mutex);
  const bool alreadySubmitted = self.fatalBuildSubmitted;
  for (Batch& batch : batches) {
    uint32_t kept = 0;
    while (kept < commandBufferCount(batch) && !self.fatalBuildSubmitted) {
      self.fatalBuildSubmitted = losesDevice(commandBufferAt(batch, kept++));
    }
    setCommandBufferCount(batch, kept);
  }
  const VkResult result = (self.next.*Next)(queue, count, batches.data(), fence);
  if (self.fatalBuildSubmitted && !alreadySubmitted) self.device.vk.QueueSubmit(queue, 0, nullptr, self.drained);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetDeviceFaultInfoEXT(VkDevice handle, VkDeviceFaultCountsEXT* counts,
                                                     VkDeviceFaultInfoEXT* info) {
  auto& self = Loss::of(handle);
  const uint32_t faults = isLost(self) ? 1 : 0;
  counts->addressInfoCount = info == nullptr ? faults : std::min(counts->addressInfoCount, faults);
  counts->vendorInfoCount = 0;
  counts->vendorBinarySize = 0;
  if (info == nullptr) return VK_SUCCESS;
  std::snprintf(info->description, sizeof info->description, "%s", faults != 0 ? "simulated device loss" : "");
  if (counts->addressInfoCount != 0 && info->pAddressInfos != nullptr) {
    *info->pAddressInfos = {VK_DEVICE_FAULT_ADDRESS_TYPE_READ_INVALID_EXT,
                            self.device.status.as<DeviceStatus>()->faultAddress, 1};
  }
  return counts->addressInfoCount < faults ? VK_INCOMPLETE : VK_SUCCESS;
}

#define CLASP_FAIL(name) CLASP_HOOK_AS(name, failOnceLost<&DeviceDispatch::name>)
#define CLASP_DROP(name) CLASP_HOOK_AS(name, dropAfterFatalBuild<&DeviceDispatch::name>)

Loss::Loss(SimulatedDevice& host) : Feature(host) {
  const bool losesDevice = device.gpu != nullptr && device.settings.loseDeviceAtBuild != 0;
  if (device.enabled.deviceFault || (losesDevice && device.vk.GetDeviceFaultInfoEXT != nullptr)) {
    intercept({CLASP_PROVIDE(GetDeviceFaultInfoEXT)});
  }
  if (!losesDevice) return;
  device.commandPools.addPart<Doom>();
  device.recordingBuild.subscribe([this](CommandBuffer& buffer, Job& job) {
    buffer.part<Doom>().losesDevice = ++buildsRecorded == device.settings.loseDeviceAtBuild;
    job.losesDevice = buffer.part<Doom>().losesDevice ? 1 : 0;
  });
  intercept({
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
      CLASP_DROP(CmdBuildAccelerationStructuresKHR),
      CLASP_DROP(CmdBuildClusterAccelerationStructureIndirectNV),
  });
  const VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  throwIfFailed(device.vk.CreateFence(device.handle, &fence, nullptr, &drained));
}

}  // namespace

void startLoss(SimulatedDevice& device) { device.require<Loss>(); }

}  // namespace clasp::simulator
