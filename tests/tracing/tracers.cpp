#include "tracing/tracers.h"

#include <cstring>

namespace clasp::test {
namespace {

constexpr uint32_t kGenerationWords[] = {
#include "spirv/clasp-tracing-tests/hits.rgen.inc"
};
constexpr uint32_t kAnyHitWords[] = {
#include "spirv/clasp-tracing-tests/hits.rahit.inc"
};
constexpr uint32_t kClosestHitWords[] = {
#include "spirv/clasp-tracing-tests/hits.rchit.inc"
};
constexpr uint32_t kPositionsWords[] = {
#include "spirv/clasp-tracing-tests/positions.rchit.inc"
};
constexpr uint32_t kQueryWords[] = {
#include "spirv/clasp-tracing-tests/hits.comp.inc"
};

/// The table has the generation record, an empty one for misses, and then the hit groups, each with its own number.
constexpr VkDeviceSize kRecordBytes = 64;

}  // namespace

PipelineTracer::PipelineTracer(const kit::Device& device, bool fetchesPositions)
    : device_(device),
      pipeline_(device, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, VK_NULL_HANDLE),
      table_(device, (2 + kHitGroups) * kRecordBytes, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR) {
  const kit::ShaderModule generation(device, kGenerationWords);
  const kit::ShaderModule closest(device, fetchesPositions ? kit::Spirv(kPositionsWords) : kClosestHitWords);
  const kit::ShaderModule any(device, kAnyHitWords);
  const VkPipelineShaderStageCreateInfo stages[] = {generation.stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR),
                                                    closest.stage(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR),
                                                    any.stage(VK_SHADER_STAGE_ANY_HIT_BIT_KHR)};
  constexpr auto kType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
  constexpr uint32_t kNone = VK_SHADER_UNUSED_KHR;
  const VkRayTracingShaderGroupCreateInfoKHR groups[] = {
      {kType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, kNone, kNone, kNone},
      {kType, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, kNone, 1, 2, kNone}};
  const VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV clusters = {
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV, nullptr, VK_TRUE};
  const VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                                  .pNext = &clusters,
                                                  .stageCount = 3,
                                                  .pStages = stages,
                                                  .groupCount = 2,
                                                  .pGroups = groups,
                                                  .maxPipelineRayRecursionDepth = 1,
                                                  .layout = pipeline_.layout};
  kit::check(KIT_COMMAND(device, vkCreateRayTracingPipelinesKHR)(device.handle, VK_NULL_HANDLE, VK_NULL_HANDLE, 1,
                                                                 &info, nullptr, &pipeline_.handle));
  const uint32_t handleBytes = device.rayLimits.shaderGroupHandleSize;
  const auto fill = [&](uint32_t record, uint32_t group, uint32_t number) {
    std::byte* place = &table_.as<std::byte>()[record * kRecordBytes];
    kit::check(KIT_COMMAND(device, vkGetRayTracingShaderGroupHandlesKHR)(device.handle, pipeline_.handle, group, 1,
                                                                         handleBytes, place));
    std::memcpy(place + handleBytes, &number, sizeof number);
  };
  fill(0, 0, 0);
  for (uint32_t i = 0; i < kHitGroups; ++i) fill(2 + i, 1, i);
}

void PipelineTracer::trace(const kit::Commands& commands, VkDeviceAddress topLevel, const kit::Buffer& hits) const {
  const auto region = [&](uint32_t first, uint32_t count) {
    return VkStridedDeviceAddressRegionKHR{table_.address + first * kRecordBytes, kRecordBytes, count * kRecordBytes};
  };
  const VkStridedDeviceAddressRegionKHR regions[] = {region(0, 1), region(1, 1), region(2, kHitGroups), {}};
  pipeline_.bind(commands);
  pipeline_.push(commands, std::array{topLevel, hits.address});
  KIT_COMMAND(device_, vkCmdTraceRaysKHR)(commands.handle, &regions[0], &regions[1], &regions[2], &regions[3], kRays, 1,
                                          1);
}

constinit const kit::Spirv kQueryShader = kQueryWords;

void dispatchQueries(const kit::Commands& commands, const kit::Pipeline& pipeline, VkDeviceAddress topLevel,
                     const kit::Buffer& hits) {
  pipeline.bind(commands);
  pipeline.push(commands, std::array{topLevel, hits.address});
  vkCmdDispatch(commands.handle, 64, 1, 1);
}

QueryTracer::QueryTracer(const kit::Device& device)
    : untraced_(device, kit::Structure::instances(0), 1),
      set_(device, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR),
      pipeline_(device, kQueryShader, set_.layout) {
  const VkWriteDescriptorSetAccelerationStructureKHR structures = {
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &untraced_.handle};
  const VkWriteDescriptorSet write = set_.write(VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, &structures);
  vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
}

void QueryTracer::trace(const kit::Commands& commands, VkDeviceAddress topLevel, const kit::Buffer& hits) const {
  set_.bind(commands, pipeline_.layout);
  dispatchQueries(commands, pipeline_, topLevel, hits);
}

}  // namespace clasp::test
