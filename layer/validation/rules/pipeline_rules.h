#pragma once

#include "validation/report/finding.h"
#include "validation/state/device_facts.h"
#include "validation/state/pipelines.h"
#include "vk/pipeline_stages.h"

namespace clasp::validation {

/// Applies the shader rules to the modules that pCreateInfos[index] carries inline, and returns its stages' traits.
uint32_t checkStages(Stages stages, size_t index, const Pipelines& pipelines, Findings& findings);

/// These return the pipeline's traits.
uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoKHR& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings);
uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoNV& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings);

/// For a cluster build. Correct programs usually have no ray tracing pipeline bound.
inline void checkBoundPipeline(VkPipeline bound, const Pipelines& pipelines, Findings& findings) {
  if (bound == VK_NULL_HANDLE) return;
  if ((pipelines.traitsOf(bound) & (kPipelineKnown | kHasClusterStructure)) == kPipelineKnown) {
    findings.add(kFaultBoundPipeline, handleBits(bound));
  }
}

/// Whether a trace with such a pipeline is invalid if it meets cluster geometry.
bool mustNotTraceClusters(uint32_t traits);

}  // namespace clasp::validation
