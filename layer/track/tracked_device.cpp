#include "track/tracked_device.h"

#include "vk/vulkan_util.h"

namespace clasp {

TrackedDevice::TrackedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
    : Device(parent, physical),
      queueFamilies(enumerate<VkQueueFamilyProperties>(parent.vk.GetPhysicalDeviceQueueFamilyProperties, physical)),
      hasAddresses(enablesBufferAddresses(info)) {
  usesClusters = true;
  if (!hasAddresses) buffers.abandon();
}

void TrackedDevice::dismantle() noexcept {
  commandPools.clear();
  Device::dismantle();
}

void TrackedDevice::startTracking() {
  trackCommandBuffers(*this);
  if (hasAddresses) trackBuffers(*this);
}

}  // namespace clasp
