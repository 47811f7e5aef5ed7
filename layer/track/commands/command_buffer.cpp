#include "track/commands/command_buffer.h"

#include "track/tracked_device.h"

namespace clasp {

void CommandBuffer::reset() noexcept {
  state = {};
  argumentsUsed_ = 0;
  if (scratch_.size() > 1) scratch_.erase(scratch_.begin(), scratch_.end() - 1);
}

void CommandBuffer::release() noexcept {
  reset();
  arguments_.clear();
  scratch_.clear();
}

void CommandBuffer::execute(std::span<const VkCommandBuffer> secondaries) noexcept {
  // Secondary command buffers leave every binding undefined.
  state.computePipeline = state.rayTracingPipeline = VK_NULL_HANDLE;
  state.computeShader = VK_NULL_HANDLE;
  for (const VkCommandBuffer executed : secondaries) {
    const CommandBuffer* secondary = find(executed);
    if (secondary != nullptr && !secondary->state.hasRendered) continue;
    state.hasRendered = true;
    state.suspended = secondary != nullptr && secondary->state.suspended;
  }
}

const GpuBlock& CommandBuffer::newArguments() {
  if (argumentsUsed_ == arguments_.size()) {
    arguments_.push_back(device.gpu->memory.allocate(Heap::kUpload, kArgumentBytes));
  }
  return arguments_[argumentsUsed_++];
}

const GpuBlock& CommandBuffer::scratch(VkDeviceSize size) {
  if (scratch_.empty() || scratch_.back().size() < size) {
    scratch_.push_back(device.gpu->memory.allocate(Heap::kDevice, size));
  }
  return scratch_.back();
}

}  // namespace clasp
