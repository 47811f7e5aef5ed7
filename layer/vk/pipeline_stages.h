// The shader stages of each kind of pipeline, and the SPIR-V that a stage carries inline.
#pragma once

#include <span>

#include "base/os/os.h"
#include "vk/chain.h"

namespace clasp {

using Stages = std::span<const VkPipelineShaderStageCreateInfo>;

inline Stages stagesOf(const VkComputePipelineCreateInfo& info) { return {&info.stage, 1}; }

/// A graphics pipeline library without shaders ignores pStages, which may then be junk.
template <typename Info>
Stages stagesOf(const Info& info) {
  const bool readable = os::isReadable(info.pStages, info.stageCount * sizeof *info.pStages);
  return readable ? Stages(info.pStages, info.stageCount) : Stages();
}

inline const VkShaderModuleCreateInfo* inlineModuleOf(const VkPipelineShaderStageCreateInfo& stage) {
  if (stage.module != VK_NULL_HANDLE) return nullptr;
  return findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

}  // namespace clasp
