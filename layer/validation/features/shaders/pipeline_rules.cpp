#include "validation/features/shaders/pipeline_rules.h"

#include <format>

#include "base/spirv.h"
#include "validation/features/shaders/shader_rules.h"

namespace clasp::validation {
namespace {

uint32_t checkClusterStructure(const void* chain, size_t index, const DeviceFacts& facts, Findings& findings) {
  const auto* clusters = findInChain<VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV>(
      chain, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV);
  if (clusters == nullptr) return 0;
  if (clusters->allowClusterAccelerationStructure == VK_FALSE) return kHasClusterStructure;
  if (!facts.featureEnabled) findings.add(kFaultPipelineFeature, index);
  return kHasClusterStructure | kAllowsClusters;
}

}  // namespace

uint32_t checkStages(Stages stages, size_t index, const Pipelines& pipelines, Findings& findings) {
  uint32_t traits = 0;
  for (size_t i = 0; i < stages.size(); ++i) {
    if (const VkShaderModuleCreateInfo* module = inlineModuleOf(stages[i])) {
      const std::string path = std::format("pCreateInfos[{}], stage {}", index, i);
      traits |= checkShader(spirv::wordsOf(module->pCode, module->codeSize), path, findings).of(stages[i].pName);
    } else {
      traits |= pipelines.traitsOfStage(stages[i]);
    }
  }
  return traits;
}

uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoKHR& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings) {
  uint32_t traits = kPipelineKnown | checkClusterStructure(info.pNext, index, facts, findings) |
                    checkStages(stagesOf(info), index, pipelines, findings);
  if (info.pLibraryInfo == nullptr) return traits;
  // The specification doesn't say whose setting counts when libraries are linked, so any one of them is enough.
  for (const VkPipeline library : std::span(info.pLibraryInfo->pLibraries, info.pLibraryInfo->libraryCount)) {
    const uint32_t linked = pipelines.traitsOf(library);
    if (linked == 0) return 0;
    traits |= linked;
  }
  return traits;
}

uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoNV& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings) {
  return kPipelineKnown | checkClusterStructure(info.pNext, index, facts, findings) |
         checkStages(stagesOf(info), index, pipelines, findings);
}

}  // namespace clasp::validation
