#include "track/commands/command_buffer.h"

namespace clasp {

void CommandBuffer::reset() noexcept {
  for (const auto& each : parts_.newestFirst()) each->reset();
  state = {};
  labels.clear();
}

void CommandBuffer::release() noexcept {
  reset();
  for (const auto& each : parts_.newestFirst()) each->release();
}

void CommandBuffer::execute(std::span<const VkCommandBuffer> secondaries) noexcept {
  // Secondary command buffers leave every binding undefined.
  state.computePipeline = state.rayTracingPipeline = VK_NULL_HANDLE;
  state.computeShader = VK_NULL_HANDLE;
  for (const VkCommandBuffer executed : secondaries) {
    const CommandBuffer* secondary = find(executed);
    if (secondary != nullptr) {
      for (const auto& each : parts_.newestFirst()) each->execute(*secondary);
      if (!secondary->state.hasRendered) continue;
    }
    state.hasRendered = true;
    state.suspended = secondary != nullptr && secondary->state.suspended;
  }
}

}  // namespace clasp
