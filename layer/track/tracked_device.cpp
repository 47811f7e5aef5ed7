#include "track/tracked_device.h"

#include "vk/vulkan_util.h"

namespace clasp {

ClusterDevice::ClusterDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
    : Device(parent, physical),
      queueFamilies(enumerate<VkQueueFamilyProperties>(parent.vk.GetPhysicalDeviceQueueFamilyProperties, physical)),
      hasAddresses(enablesBufferAddresses(info)) {
  usesClusters = true;
  if (!hasAddresses) buffers.abandon();
}

ClusterDevice::~ClusterDevice() = default;

bool ClusterDevice::requestShaders(DeviceRequest& request) const {
  if (instance.apiVersion < VK_API_VERSION_1_1) return false;
  VkPhysicalDeviceVulkanMemoryModelFeatures model = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
  VkPhysicalDeviceFeatures2 supported = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &model};
  instance.vk.GetPhysicalDeviceFeatures2(physicalDevice, &supported);
  return request.enableShaderFeatures(supported.features, model.vulkanMemoryModelDeviceScope != VK_FALSE);
}

void ClusterDevice::startGpu(const VkDeviceCreateInfo& info, VkDeviceSize budget) {
  auto context = std::make_unique<GpuContext>(*this, info, budget);
  buffers.setMirror(&context->table);
  gpu = std::move(context);
}

void ClusterDevice::stopGpu() {
  buffers.setMirror(nullptr);
  gpu.reset();
}

void ClusterDevice::addTrackingHooks() {
  hooks.push_back(commandBufferHooks());
  if (hasAddresses) hooks.push_back(bufferHooks());
  if (gpu) hooks.insert(hooks.end(), {ordinaryStructureHooks(), injectionHooks()});
}

}  // namespace clasp
