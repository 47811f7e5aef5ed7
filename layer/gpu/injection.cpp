#include "gpu/injection.h"

namespace clasp {

/// Conditional rendering skips dispatches but not builds, so it is paused.
Injection::Injection(CommandBuffer& buffer) : buffer_(buffer), vk_(buffer.device.vk) {
  if (buffer_.state.predication == Predication::kOn) vk_.CmdEndConditionalRenderingEXT(buffer_.handle);
}

Injection::~Injection() {
  const RecordingState& state = buffer_.state;
  if (state.computePipeline != VK_NULL_HANDLE) {
    vk_.CmdBindPipeline(buffer_.handle, VK_PIPELINE_BIND_POINT_COMPUTE, state.computePipeline);
  } else if (state.computeShader != VK_NULL_HANDLE) {
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    vk_.CmdBindShadersEXT(buffer_.handle, 1, &stage, &state.computeShader);
  }
  if (state.predication == Predication::kOn) vk_.CmdBeginConditionalRenderingEXT(buffer_.handle, &state.predicate);
}

void recordDispatches(const DeviceDispatch& vk, VkCommandBuffer commands, Scope before, std::span<const Dispatch> steps,
                      Scope after) {
  constexpr uint32_t kBaseMask = (1U << kBaseBits) - 1;
  for (const Dispatch& step : steps) {
    const auto base = static_cast<uint32_t>(step.arguments >> kArgumentShift);
    recordBarrier(vk, commands, std::exchange(before, kPassWrites), kPassAccess);
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, step.pipeline);
    const auto high = static_cast<uint32_t>(step.arguments >> kHighShift << kGroupBits) & kBaseMask;
    vk.CmdDispatchBase(commands, high, base & kBaseMask, base >> kBaseBits & kBaseMask, step.groups, 1, 1);
  }
  recordBarrier(vk, commands, kPassWrites, after);
}

void recordBarrier(const DeviceDispatch& vk, VkCommandBuffer commands, Scope source, Scope destination) {
  const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, source.access, destination.access};
  vk.CmdPipelineBarrier(commands, source.stages, destination.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace clasp
