// Small ways to order commands, or to fail to.
#pragma once

#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {

inline constexpr VkPipelineStageFlags kBuildStage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
inline constexpr VkPipelineStageFlags kTransferStage = VK_PIPELINE_STAGE_TRANSFER_BIT;
inline constexpr VkPipelineStageFlags kComputeStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
inline constexpr VkPipelineStageFlags kTraceStage = VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR;
inline constexpr VkPipelineStageFlags kEveryStage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
inline constexpr const char* kMissing = "CLASP-barrier-missing";
inline constexpr const char* kWrongStages = "CLASP-barrier-stages";

/// With no access masks, which are never judged.
inline void barrier(const kit::Commands& commands, VkPipelineStageFlags source, VkPipelineStageFlags destination) {
  vkCmdPipelineBarrier(commands.handle, source, destination, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

inline void copy(const kit::Commands& commands, const kit::Buffer& from, const kit::Buffer& to, VkDeviceSize offset = 0,
                 VkDeviceSize bytes = VK_WHOLE_SIZE) {
  const VkBufferCopy region = {offset, offset, std::min({bytes, from.size - offset, to.size - offset})};
  vkCmdCopyBuffer(commands.handle, from.handle, to.handle, 1, &region);
}

class GpuEvent : kit::Pinned {
 public:
  explicit GpuEvent(const kit::Device& device) : device_(device) {
    const VkEventCreateInfo info = {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    kit::check(vkCreateEvent(device.handle, &info, nullptr, &handle));
  }
  ~GpuEvent() { vkDestroyEvent(device_.handle, handle, nullptr); }

  void set(const kit::Commands& commands, VkPipelineStageFlags stages) {
    vkCmdSetEvent(commands.handle, handle, sources_ = stages);
  }
  void wait(const kit::Commands& commands, VkPipelineStageFlags stages) const {
    vkCmdWaitEvents(commands.handle, 1, &handle, sources_, stages, 0, nullptr, 0, nullptr, 0, nullptr);
  }

  VkEvent handle = VK_NULL_HANDLE;

 private:
  const kit::Device& device_;
  VkPipelineStageFlags sources_ = 0;
};

/// A point on a semaphore, or none.
struct Point {
  VkSemaphore semaphore = VK_NULL_HANDLE;
  uint64_t value = 0;
  VkPipelineStageFlags stages = kEveryStage;
};

inline void submit(VkQueue queue, const kit::Commands& commands, Point wait = {}, Point signal = {},
                   VkFence fence = VK_NULL_HANDLE) {
  const auto infoOf = [](Point point) {
    return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, point.semaphore, point.value,
                                 point.stages};
  };
  const VkSemaphoreSubmitInfo points[] = {infoOf(wait), infoOf(signal)};
  const VkCommandBufferSubmitInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands.handle};
  const VkSubmitInfo2 batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                               nullptr,
                               0,
                               wait.semaphore != VK_NULL_HANDLE ? 1U : 0U,
                               &points[0],
                               1,
                               &buffer,
                               signal.semaphore != VK_NULL_HANDLE ? 1U : 0U,
                               &points[1]};
  kit::check(vkQueueSubmit2(queue, 1, &batch, fence));
}

}  // namespace clasp::test
