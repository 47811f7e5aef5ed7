#pragma once

#include "kit/commands.h"

namespace clasp::test {

class Timeline : kit::Pinned {
 public:
  explicit Timeline(const kit::Device& device) : device_(device) {
    const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                            VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    kit::check(vkCreateSemaphore(device.handle, &info, nullptr, &handle));
  }
  ~Timeline() { vkDestroySemaphore(device_.handle, handle, nullptr); }

  /// The commands wait for `after`, and then signal the next value.
  void submit(const kit::Commands& commands, uint64_t after, size_t queue = 0) const {
    const auto point = [&](uint64_t value) {
      return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, handle, value,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    };
    const VkSemaphoreSubmitInfo points[] = {point(after), point(after + 1)};
    const VkCommandBufferSubmitInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands.handle};
    const VkSubmitInfo2 batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &points[0], 1, &buffer, 1, &points[1]};
    kit::check(vkQueueSubmit2(device_.queues.at(queue), 1, &batch, VK_NULL_HANDLE));
  }

  void signal(uint64_t value) const {
    const VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, handle, value};
    kit::check(vkSignalSemaphore(device_.handle, &info));
  }

  void wait(uint64_t value) const {
    const VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &handle, &value};
    kit::check(vkWaitSemaphores(device_.handle, &info, UINT64_MAX));
  }

  VkSemaphore handle = VK_NULL_HANDLE;

 private:
  const kit::Device& device_;
};

class Fence : kit::Pinned {
 public:
  explicit Fence(const kit::Device& device) : device_(device) {
    const VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    kit::check(vkCreateFence(device.handle, &info, nullptr, &handle));
  }
  ~Fence() { vkDestroyFence(device_.handle, handle, nullptr); }
  VkResult wait() const { return vkWaitForFences(device_.handle, 1, &handle, VK_TRUE, UINT64_MAX); }

  VkFence handle = VK_NULL_HANDLE;

 private:
  const kit::Device& device_;
};

}  // namespace clasp::test
