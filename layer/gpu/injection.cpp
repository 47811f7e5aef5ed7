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

void Injection::run(Scope before, const PassPlan& plan, Scope after) const {
  constexpr uint32_t kBaseMask = (1U << kBaseBits) - 1;
  const auto base = static_cast<uint32_t>(plan.arguments_ >> kArgumentShift);
  for (size_t i = 0; i < plan.size_; ++i) {
    barrier(i == 0 ? before : kPassWrites, kPassAccess);
    vk_.CmdBindPipeline(buffer_.handle, VK_PIPELINE_BIND_POINT_COMPUTE, plan.steps_[i].pipeline);
    vk_.CmdDispatchBase(buffer_.handle, 0, base & kBaseMask, base >> kBaseBits & kBaseMask, plan.steps_[i].groups, 1,
                        1);
  }
  barrier(kPassWrites, after);
}

void Injection::barrier(Scope source, Scope destination) const {
  const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, source.access, destination.access};
  vk_.CmdPipelineBarrier(buffer_.handle, source.stages, destination.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace clasp
