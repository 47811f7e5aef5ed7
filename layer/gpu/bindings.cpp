// What a layer must know of a command buffer in order to leave it as it was.
#include "gpu/gpu_context.h"
#include "track/commands/noting.h"

namespace clasp {
namespace {

constexpr auto kBindShaders = [](CommandBuffer& buffer, uint32_t count, const VkShaderStageFlagBits* stages,
                                 const VkShaderEXT* shaders) {
  for (uint32_t i = 0; i < count; ++i) {
    if (stages[i] != VK_SHADER_STAGE_COMPUTE_BIT) continue;
    buffer.state.computePipeline = VK_NULL_HANDLE;
    buffer.state.computeShader = shaders != nullptr ? shaders[i] : VK_NULL_HANDLE;
  }
};

constexpr auto kBeginPredicate = [](CommandBuffer& buffer, const VkConditionalRenderingBeginInfoEXT* info) {
  buffer.state.predication = info->pNext == nullptr ? Predication::kOn : Predication::kUnpausable;
  buffer.state.predicate = *info;
};

constexpr auto kBeginOpaquePredicate = [](CommandBuffer& buffer, const void* /*info*/) {
  buffer.state.predication = Predication::kUnpausable;
};

constexpr auto kEndPredicate = [](CommandBuffer& buffer) { buffer.state.predication = Predication::kOff; };

}  // namespace

void GpuContext::followBindings() {
  intercept({
      CLASP_NOTE(CmdBindShadersEXT, kBindShaders),
      CLASP_NOTE(CmdBeginConditionalRenderingEXT, kBeginPredicate),
      CLASP_NOTE(CmdBeginConditionalRendering2, kBeginOpaquePredicate),
      CLASP_NOTE(CmdEndConditionalRenderingEXT, kEndPredicate),
  });
}

}  // namespace clasp
