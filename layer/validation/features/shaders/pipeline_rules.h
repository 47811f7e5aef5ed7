#pragma once

#include "validation/engine/device_facts.h"
#include "validation/engine/pipeline_traits.h"
#include "validation/report/finding.h"
#include "vk/pipeline_stages.h"

namespace clasp::validation {

/// Applies the shader rules to the modules that pCreateInfos[index] carries inline, and returns its stages' traits.
uint32_t checkStages(Stages stages, size_t index, const Pipelines& pipelines, Findings& findings);

/// These return the pipeline's traits.
uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoKHR& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings);
uint32_t checkPipeline(const VkRayTracingPipelineCreateInfoNV& info, size_t index, const DeviceFacts& facts,
                       const Pipelines& pipelines, Findings& findings);

}  // namespace clasp::validation
