// Pipeline stages, as far as they matter to builds. Stages that share a class count as one, which can only add order.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace clasp::validation {

enum Stage : uint8_t {
  kBuildStage,
  kTransferStage,
  kTraceStage,
  kComputeStage,
  kGraphicsStage,
  // No command of interest runs at these two, but chains of barriers pass through them.
  kIndirectStage,
  kOtherStage,
};

inline constexpr size_t kCommandStages = kIndirectStage;
inline constexpr size_t kStageCount = kOtherStage + 1;

/// A bit for each Stage.
using Stages = uint8_t;
inline constexpr Stages kAllStages = (1 << kStageCount) - 1;

constexpr Stages bitOf(size_t stage) { return static_cast<Stages>(1U << stage); }

constexpr Stages classify(VkPipelineStageFlags2 flags) {
  constexpr VkPipelineStageFlags2 kBuilds = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |
                                            VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR;
  constexpr VkPipelineStageFlags2 kTransfers = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT | VK_PIPELINE_STAGE_2_COPY_BIT |
                                               VK_PIPELINE_STAGE_2_CLEAR_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT |
                                               VK_PIPELINE_STAGE_2_RESOLVE_BIT;
  constexpr VkPipelineStageFlags2 kEnds =
      VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT | VK_PIPELINE_STAGE_2_HOST_BIT;
  constexpr VkPipelineStageFlags2 kSingles = VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR |
                                             VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT |
                                             VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
  if ((flags & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) != 0) return kAllStages;
  const auto bitIf = [&](VkPipelineStageFlags2 any, Stage stage) { return (flags & any) != 0 ? bitOf(stage) : 0; };
  // Nearly all the rest are graphics stages, and so is any that these headers lack taken to be.
  return static_cast<Stages>(
      bitIf(kBuilds, kBuildStage) | bitIf(kTransfers, kTransferStage) |
      bitIf(VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR, kTraceStage) |
      bitIf(VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, kComputeStage) |
      bitIf(VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT, kIndirectStage) |
      bitIf(kEnds, kOtherStage) | bitIf(~(kBuilds | kTransfers | kEnds | kSingles), kGraphicsStage));
}

inline constexpr Stages kShaderStages = bitOf(kTraceStage) | bitOf(kComputeStage) | bitOf(kGraphicsStage);

/// With those that are logically earlier.
constexpr Stages sourcesOf(VkPipelineStageFlags2 flags) {
  if ((flags & VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT) != 0) return kAllStages;
  const Stages stages = classify(flags);
  return (stages & kShaderStages) != 0 ? stages | bitOf(kIndirectStage) : stages;
}

/// With those that are logically later.
constexpr Stages destinationsOf(VkPipelineStageFlags2 flags) {
  if ((flags & VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT) != 0) return kAllStages;
  const Stages stages = classify(flags);
  return (stages & bitOf(kIndirectStage)) != 0 ? stages | kShaderStages : stages;
}

}  // namespace clasp::validation
