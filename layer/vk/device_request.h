#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>
#include <vector>

#include "vk/chain.h"

namespace clasp {

bool enablesExtension(const VkDeviceCreateInfo& info, std::string_view name);
bool enablesClusterFeature(const VkDeviceCreateInfo& info);
bool enablesPartitionFeature(const VkDeviceCreateInfo& info);
bool enablesNullDescriptor(const VkDeviceCreateInfo& info);
bool enablesBufferAddresses(const VkDeviceCreateInfo& info);
VkPhysicalDeviceFeatures coreFeatures(const VkDeviceCreateInfo& info);

/// The VkDeviceCreateInfo that goes down the chain: a copy of the program's that a layer may change.
class DeviceRequest {
 public:
  explicit DeviceRequest(const VkDeviceCreateInfo& info) : info_(info) {}
  DeviceRequest(const DeviceRequest&) = delete;
  DeviceRequest& operator=(const DeviceRequest&) = delete;

  const VkDeviceCreateInfo& info() const { return info_; }
  void removeExtension(std::string_view name, VkStructureType features);
  std::span<VkDeviceQueueCreateInfo> editQueues();
  /// Turns on what the layers' shaders need. False if the device or the program's request rules them out.
  bool enableShaderFeatures(const VkPhysicalDeviceFeatures& supported, bool supportsDeviceScope);

 private:
  template <typename Features>
  bool enableDeviceScope(VkStructureType type, bool supported);

  VkDeviceCreateInfo info_;
  ChainEditor chain_;
  std::vector<const char*> extensions_;
  std::vector<VkDeviceQueueCreateInfo> queues_;
  VkPhysicalDeviceFeatures features_{};
};

}  // namespace clasp
