#include "kit/pipelines.h"

namespace kit {
namespace {

constexpr uint32_t kGroups = 3;

VkRayTracingShaderGroupCreateInfoKHR groupFor(uint32_t stage, bool isHit) {
  return {
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      nullptr,
      isHit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
      isHit ? VK_SHADER_UNUSED_KHR : stage,
      isHit ? stage : VK_SHADER_UNUSED_KHR,
      VK_SHADER_UNUSED_KHR,
      VK_SHADER_UNUSED_KHR};
}

}  // namespace

ShaderModule::ShaderModule(const Device& device, Spirv code) : device_(device) {
  const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(),
                                         code.data()};
  check(vkCreateShaderModule(device.handle, &info, nullptr, &handle));
}

Pipeline::Pipeline(const Device& device, VkPipelineBindPoint bindPoint, VkDescriptorSetLayout set)
    : device_(device), bindPoint_(bindPoint) {
  const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           nullptr,
                                           0,
                                           set != VK_NULL_HANDLE ? 1U : 0U,
                                           &set,
                                           1,
                                           &kPushConstants};
  check(vkCreatePipelineLayout(device.handle, &info, nullptr, &layout));
}

Pipeline::~Pipeline() {
  vkDestroyPipeline(device_.handle, handle, nullptr);
  vkDestroyPipelineLayout(device_.handle, layout, nullptr);
}

ComputePipeline::ComputePipeline(const Device& device, Spirv code, VkDescriptorSetLayout set)
    : Pipeline(device, VK_PIPELINE_BIND_POINT_COMPUTE, set) {
  const ShaderModule module(device, code);
  const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                            module.stage(VK_SHADER_STAGE_COMPUTE_BIT), layout};
  check(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &handle));
}

RayPipeline::RayPipeline(const Device& device, const RayShaders& shaders, std::optional<bool> allowsClusters,
                         VkDescriptorSetLayout set, VkDeferredOperationKHR deferred)
    : Pipeline(device, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, set),
      table_(device, VkDeviceSize{kGroups} * device.rayLimits.shaderGroupBaseAlignment,
             VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR) {
  const ShaderModule generation(device, shaders.generation);
  const ShaderModule miss(device, shaders.miss);
  const ShaderModule hit(device, shaders.closestHit);
  const VkPipelineShaderStageCreateInfo stages[] = {generation.stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR),
                                                    miss.stage(VK_SHADER_STAGE_MISS_BIT_KHR),
                                                    hit.stage(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR)};
  const VkRayTracingShaderGroupCreateInfoKHR groups[] = {groupFor(0, false), groupFor(1, false), groupFor(2, true)};
  const VkRayTracingPipelineClusterAccelerationStructureCreateInfoNV clusters = {
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV, nullptr,
      allowsClusters.value_or(false) ? VK_TRUE : VK_FALSE};
  const VkRayTracingPipelineCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .pNext = allowsClusters ? &clusters : nullptr,
      .stageCount = kGroups,
      .pStages = stages,
      .groupCount = kGroups,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = 1,
      .layout = layout,
  };
  VkResult result = KIT_COMMAND(device, vkCreateRayTracingPipelinesKHR)(device.handle, deferred, VK_NULL_HANDLE, 1,
                                                                        &info, nullptr, &handle);
  if (result == VK_OPERATION_DEFERRED_KHR) {
    result = KIT_COMMAND(device, vkDeferredOperationJoinKHR)(device.handle, deferred);
  }
  if (result != VK_OPERATION_NOT_DEFERRED_KHR) check(result);
  for (uint32_t group = 0; group < kGroups; ++group) {
    const auto place = table_.as<std::byte>().subspan(entry(group).deviceAddress - table_.address);
    check(KIT_COMMAND(device, vkGetRayTracingShaderGroupHandlesKHR)(
        device.handle, handle, group, 1, device.rayLimits.shaderGroupHandleSize, place.data()));
  }
}

VkStridedDeviceAddressRegionKHR RayPipeline::entry(uint32_t group) const {
  const VkDeviceSize size = device_.rayLimits.shaderGroupHandleSize;
  return {table_.address + VkDeviceSize{group} * device_.rayLimits.shaderGroupBaseAlignment, size, size};
}

void RayPipeline::trace(const Commands& commands, uint32_t width, uint32_t height) const {
  const VkStridedDeviceAddressRegionKHR regions[] = {entry(0), entry(1), entry(2), {}};
  trace_(commands.handle, &regions[0], &regions[1], &regions[2], &regions[3], width, height, 1);
}

Structure::Structure(const Device& device, const VkAccelerationStructureGeometryKHR& geometry, uint32_t primitives)
    : device_(device), geometry_(geometry), range_{primitives} {
  const auto type = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                        ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                        : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR;
  info_ = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
           .type = type,
           .geometryCount = 1,
           .pGeometries = &geometry_};
  VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  KIT_COMMAND(device, vkGetAccelerationStructureBuildSizesKHR)
  (device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info_, &primitives, &sizes);
  storage_.emplace(device, sizes.accelerationStructureSize, kObjects, nullptr, Placement::kDeviceLocal);
  info_.scratchData.deviceAddress =
      scratch_.emplace(device, sizes.buildScratchSize, kStorage, nullptr, Placement::kDeviceLocal).address;

  const VkAccelerationStructureCreateInfoKHR create = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, nullptr, 0, storage_->handle, 0, storage_->size, type};
  check(KIT_COMMAND(device, vkCreateAccelerationStructureKHR)(device.handle, &create, nullptr, &handle));
  info_.dstAccelerationStructure = handle;
  const VkAccelerationStructureDeviceAddressInfoKHR query = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, handle};
  address = KIT_COMMAND(device, vkGetAccelerationStructureDeviceAddressKHR)(device.handle, &query);
}

Structure::~Structure() { KIT_COMMAND(device_, vkDestroyAccelerationStructureKHR)(device_.handle, handle, nullptr); }

VkAccelerationStructureGeometryKHR Structure::instances(VkDeviceAddress array, bool arrayOfPointers) {
  VkAccelerationStructureGeometryKHR geometry = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr,
                                                 VK_GEOMETRY_TYPE_INSTANCES_KHR};
  geometry.geometry.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                 nullptr,
                                 arrayOfPointers ? VK_TRUE : VK_FALSE,
                                 {array}};
  return geometry;
}

VkAccelerationStructureInstanceKHR Structure::instanceOf(VkDeviceAddress bottomLevel) {
  return {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
          .mask = 0xFF,
          .accelerationStructureReference = bottomLevel};
}

void Structure::build(const Commands& commands) const {
  const VkAccelerationStructureBuildRangeInfoKHR* ranges = &range_;
  build_(commands.handle, 1, &info_, &ranges);
}

}  // namespace kit
