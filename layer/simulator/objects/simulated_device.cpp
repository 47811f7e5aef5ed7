#include "simulator/objects/simulated_device.h"

#include <print>

#include "simulator/objects/simulator_instance.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

struct SparseBinds : Feature<SparseBinds, TrackedDevice> {
  explicit SparseBinds(TrackedDevice& host) : Feature(host) { intercept({CLASP_HOOK(QueueBindSparse)}); }

  static VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo* batches,
                                                        VkFence fence) {
    auto& self = of(queue);
    constexpr uint64_t kNeverSettled = 1;
    self.device.buffers.bindSparse({batches, count}, kNeverSettled);
    return self.next.QueueBindSparse(queue, count, batches, fence);
  }
};

bool enablesPositionFetch(const VkDeviceCreateInfo& info) {
  const auto* features = findInChain<VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR);
  return features != nullptr && features->rayTracingPositionFetch != VK_FALSE;
}

}  // namespace

SimulatedDevice::SimulatedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info,
                                 Offer standsInFor, const Settings& chosen, const Limits& chosenLimits)
    : TrackedDevice(parent, physical, info),
      fetchesPositions(enablesPositionFetch(info)),
      enabled(standsInFor),
      settings(chosen),
      limits(chosenLimits) {}

void SimulatedDevice::adjust(DeviceRequest& request) {
  if (enabled.deviceFault) {
    request.removeExtension(VK_EXT_DEVICE_FAULT_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT);
  }
  // A driver without the extension may refuse a device whose feature is set, even if the extension is not named.
  request.removeExtension(VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV);
  if (SimulatorInstance::of(physicalDevice).offer(physicalDevice).partitioned) {
    request.removeExtension(VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_FEATURES_NV);
  }
  executes_ = enabled.hasBuilds() && settings.executeBuilds && GpuContext::requestFeatures(*this, request);
}

void SimulatedDevice::start(const VkDeviceCreateInfo& info) {
  if (!executes_) return;
  startTracking();
  gpu = &require<GpuContext>(info, UINT64_MAX);
  gpu->start();
  status = gpu->memory.allocate(Heap::kReadback, sizeof(DeviceStatus));
  *status.as<DeviceStatus>() = {};
  require<SparseBinds>();
}

void SimulatedDevice::sayOnce(const char* text) noexcept {
  if (said_.find(handleBits(text))) return;
  attempt([&] {
    said_.insert(handleBits(text), true);
    std::print(stderr, "{}: {}\n", kLayerName, text);
  });
}

void SimulatedDevice::dismantle() noexcept {
  status = {};
  TrackedDevice::dismantle();
}

}  // namespace clasp::simulator
