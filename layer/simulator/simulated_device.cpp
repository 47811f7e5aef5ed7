#include "simulator/simulated_device.h"

#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo* batches,
                                               VkFence fence) {
  auto& device = SimulatedDevice::of(queue);
  constexpr uint64_t kNeverSettled = 1;
  device.buffers.bindSparse({batches, count}, kNeverSettled);
  return device.vk.QueueBindSparse(queue, count, batches, fence);
}

}  // namespace

SimulatedDevice::SimulatedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info,
                                 Offer enabled, const Settings& chosen, const Limits& chosenLimits)
    : ClusterDevice(parent, physical, info), settings(chosen), limits(chosenLimits), enabled_(enabled) {}

SimulatedDevice::~SimulatedDevice() {
  if (drained != VK_NULL_HANDLE) vk.DestroyFence(handle, drained, nullptr);
}

void SimulatedDevice::adjust(DeviceRequest& request) {
  if (enabled_.deviceFault) {
    request.removeExtension(VK_EXT_DEVICE_FAULT_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT);
  }
  // A driver without the extension may refuse a device whose feature is set, even if the extension is not named.
  request.removeExtension(VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV);
  executes_ = enabled_.clusters && settings.executeBuilds && requestShaders(request);
}

void SimulatedDevice::start(const VkDeviceCreateInfo& info) {
  if (executes_) {
    startGpu(info, UINT64_MAX);
    status = gpu->memory.allocate(Heap::kReadback, sizeof(DeviceStatus));
    *status.as<DeviceStatus>() = {};
    static const Hook sparseHooks[] = {CLASP_HOOK(QueueBindSparse)};
    hooks = {topLevelHooks(), sparseHooks};
  }
  const bool losesDevice = executes_ && settings.loseDeviceAtBuild != 0;
  if (losesDevice) {
    const VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    throwIfFailed(vk.CreateFence(handle, &fence, nullptr, &drained));
    hooks.insert(hooks.begin(), deviceLossHooks());
  }
  if (enabled_.deviceFault || (losesDevice && vk.GetDeviceFaultInfoEXT != nullptr)) hooks.push_back(deviceFaultHooks());
  if (enabled_.clusters) hooks.insert(hooks.end(), {clusterHooks(), pipelineHooks()});
  if (executes_) addTrackingHooks();
}

}  // namespace clasp::simulator
