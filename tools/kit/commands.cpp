#include "kit/commands.h"

namespace kit {

Commands::Commands(const Device& device, VkCommandBufferLevel level, uint32_t family)
    : device_(device), build_(KIT_COMMAND(device, vkCmdBuildClusterAccelerationStructureIndirectNV)) {
  const VkCommandPoolCreateInfo poolInfo = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                            VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
  check(vkCreateCommandPool(device.handle, &poolInfo, nullptr, &pool));
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, level, 1};
  check(vkAllocateCommandBuffers(device.handle, &info, &handle));
}

void Commands::begin(VkCommandBufferUsageFlags usage, const void* inheritanceChain) const {
  const VkCommandBufferInheritanceInfo inheritance = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                      inheritanceChain};
  const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage, &inheritance};
  check(vkBeginCommandBuffer(handle, &info));
}

VkResult Commands::submit(VkFence fence, size_t queue) const {
  const VkSubmitInfo batch = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &handle};
  return vkQueueSubmit(device_.queues.at(queue), 1, &batch, fence);
}

void Commands::finish() const {
  barrier();
  end();
  check(submit());
  check(vkQueueWaitIdle(device_.queues[0]));
}

void Commands::beginLabel(const char* text) const {
  const VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, text};
  KIT_COMMAND(device_, vkCmdBeginDebugUtilsLabelEXT)(handle, &label);
}

void Commands::endLabel() const { KIT_COMMAND(device_, vkCmdEndDebugUtilsLabelEXT)(handle); }

void Commands::barrier() const {
  const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr, 0,
                       nullptr);
}

}  // namespace kit
