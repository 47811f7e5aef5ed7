#include "vk/device_request.h"

#include <algorithm>
#include <span>

namespace clasp {
namespace {

template <typename Features>
bool isEnabled(const VkDeviceCreateInfo& info, VkStructureType type, VkBool32 Features::* feature) {
  const auto* features = findInChain<Features>(info.pNext, type);
  return features != nullptr && features->*feature != VK_FALSE;
}

constexpr VkStructureType kFeatures2 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
constexpr VkStructureType kFeatures12 = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;

}  // namespace

bool enablesExtension(const VkDeviceCreateInfo& info, std::string_view name) {
  const std::span names(info.ppEnabledExtensionNames, info.enabledExtensionCount);
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool enablesClusterFeature(const VkDeviceCreateInfo& info) {
  return isEnabled(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV,
                   &VkPhysicalDeviceClusterAccelerationStructureFeaturesNV::clusterAccelerationStructure);
}

bool enablesPartitionFeature(const VkDeviceCreateInfo& info) {
  return isEnabled(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_FEATURES_NV,
                   &VkPhysicalDevicePartitionedAccelerationStructureFeaturesNV::partitionedAccelerationStructure);
}

bool enablesNullDescriptor(const VkDeviceCreateInfo& info) {
  return isEnabled(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                   &VkPhysicalDeviceRobustness2FeaturesEXT::nullDescriptor);
}

bool enablesBufferAddresses(const VkDeviceCreateInfo& info) {
  return isEnabled(info, kFeatures12, &VkPhysicalDeviceVulkan12Features::bufferDeviceAddress) ||
         isEnabled(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                   &VkPhysicalDeviceBufferDeviceAddressFeatures::bufferDeviceAddress) ||
         isEnabled(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES_EXT,
                   &VkPhysicalDeviceBufferDeviceAddressFeaturesEXT::bufferDeviceAddress);
}

VkPhysicalDeviceFeatures coreFeatures(const VkDeviceCreateInfo& info) {
  if (const auto* chained = findInChain<VkPhysicalDeviceFeatures2>(info.pNext, kFeatures2)) return chained->features;
  return info.pEnabledFeatures != nullptr ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{};
}

void DeviceRequest::removeExtension(std::string_view name, VkStructureType features) {
  extensions_ = std::vector(info_.ppEnabledExtensionNames, info_.ppEnabledExtensionNames + info_.enabledExtensionCount);
  std::erase(extensions_, name);
  info_.ppEnabledExtensionNames = extensions_.data();
  info_.enabledExtensionCount = static_cast<uint32_t>(extensions_.size());
  chain_.remove(info_.pNext, features);
}

std::span<VkDeviceQueueCreateInfo> DeviceRequest::editQueues() {
  queues_ = std::vector(info_.pQueueCreateInfos, info_.pQueueCreateInfos + info_.queueCreateInfoCount);
  info_.pQueueCreateInfos = queues_.data();
  return queues_;
}

template <typename Features>
bool DeviceRequest::enableDeviceScope(VkStructureType type, bool supported) {
  // With the Vulkan memory model on, device-scope atomics need their own feature, even in shaders that don't use it.
  if (!isEnabled(info_, type, &Features::vulkanMemoryModel)) return true;
  if (isEnabled(info_, type, &Features::vulkanMemoryModelDeviceScope)) return true;
  auto* features = supported ? chain_.edit<Features>(info_.pNext, type) : nullptr;
  if (features != nullptr) features->vulkanMemoryModelDeviceScope = VK_TRUE;
  return features != nullptr;
}

bool DeviceRequest::enableShaderFeatures(const VkPhysicalDeviceFeatures& supported, bool supportsDeviceScope) {
  if (supported.shaderInt64 == VK_FALSE || !enablesBufferAddresses(info_)) return false;
  if (enablesExtension(info_, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) return false;
  features_ = coreFeatures(info_);
  if (features_.shaderInt64 == VK_FALSE) {
    features_.shaderInt64 = VK_TRUE;
    if (findInChain<VkPhysicalDeviceFeatures2>(info_.pNext, kFeatures2) == nullptr) {
      info_.pEnabledFeatures = &features_;
    } else if (auto* chained = chain_.edit<VkPhysicalDeviceFeatures2>(info_.pNext, kFeatures2)) {
      chained->features = features_;
    } else {
      return false;
    }
  }
  return enableDeviceScope<VkPhysicalDeviceVulkan12Features>(kFeatures12, supportsDeviceScope) &&
         enableDeviceScope<VkPhysicalDeviceVulkanMemoryModelFeatures>(
             VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, supportsDeviceScope);
}

}  // namespace clasp
