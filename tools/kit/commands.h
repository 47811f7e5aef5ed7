#pragma once

#include "kit/device.h"

namespace kit {

/// A command buffer in a pool of its own.
class Commands : Pinned {
 public:
  explicit Commands(const Device& device, VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                    uint32_t family = 0);
  ~Commands() { vkDestroyCommandPool(device_.handle, pool, nullptr); }

  void begin(VkCommandBufferUsageFlags usage = 0, const void* inheritanceChain = nullptr) const;
  void end() const { check(vkEndCommandBuffer(handle)); }
  VkResult submit(VkFence fence = VK_NULL_HANDLE, size_t queue = 0) const;
  /// Ends, submits and waits.
  void finish() const;

  void beginLabel(const char* text) const;
  void endLabel() const;
  /// Orders everything before it ahead of everything after it, the host's reads included.
  void barrier() const;
  void build(const VkClusterAccelerationStructureCommandsInfoNV& info) const { build_(handle, &info); }

  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBuffer handle = VK_NULL_HANDLE;

 private:
  const Device& device_;
  PFN_vkCmdBuildClusterAccelerationStructureIndirectNV build_;
};

}  // namespace kit
