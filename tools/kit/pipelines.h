// Pipelines that take all their input, acceleration structures included, as addresses in push constants.
#pragma once

#include <optional>
#include <span>

#include "kit/buffer.h"
#include "kit/commands.h"

namespace kit {

using Spirv = std::span<const uint32_t>;

class ShaderModule : Pinned {
 public:
  ShaderModule(const Device& device, Spirv code);
  ~ShaderModule() { vkDestroyShaderModule(device_.handle, handle, nullptr); }
  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits which) const {
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, which, handle, "main"};
  }

  VkShaderModule handle = VK_NULL_HANDLE;

 private:
  const Device& device_;
};

class Pipeline : Pinned {
 public:
  static constexpr VkPushConstantRange kPushConstants = {VK_SHADER_STAGE_ALL, 0, 128};

  /// Creates only the layout.
  Pipeline(const Device& device, VkPipelineBindPoint bindPoint, VkDescriptorSetLayout set);
  ~Pipeline();

  void bind(const Commands& commands) const { vkCmdBindPipeline(commands.handle, bindPoint_, handle); }
  template <typename Constants>
  void push(const Commands& commands, const Constants& constants) const {
    vkCmdPushConstants(commands.handle, layout, VK_SHADER_STAGE_ALL, 0, sizeof constants, &constants);
  }

  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;

 protected:
  const Device& device_;

 private:
  VkPipelineBindPoint bindPoint_;
};

class ComputePipeline : public Pipeline {
 public:
  ComputePipeline(const Device& device, Spirv code, VkDescriptorSetLayout set = VK_NULL_HANDLE);
};

struct RayShaders {
  Spirv generation;
  Spirv miss;
  Spirv closestHit;
};

class RayPipeline : public Pipeline {
 public:
  /// With no value for `allowsClusters`, the cluster structure is left out of the chain.
  RayPipeline(const Device& device, const RayShaders& shaders, std::optional<bool> allowsClusters,
              VkDescriptorSetLayout set = VK_NULL_HANDLE, VkDeferredOperationKHR deferred = VK_NULL_HANDLE);

  /// The table's entry for the generation (0), miss (1) or hit (2) group.
  VkStridedDeviceAddressRegionKHR entry(uint32_t group) const;
  void trace(const Commands& commands, uint32_t width, uint32_t height) const;

 private:
  Buffer table_;
  PFN_vkCmdTraceRaysKHR trace_ = KIT_COMMAND(device_, vkCmdTraceRaysKHR);
};

/// An ordinary acceleration structure of one geometry.
class Structure : Pinned {
 public:
  Structure(const Device& device, const VkAccelerationStructureGeometryKHR& geometry, uint32_t primitives);
  ~Structure();

  static VkAccelerationStructureGeometryKHR instances(VkDeviceAddress array, bool arrayOfPointers = false);
  static VkAccelerationStructureInstanceKHR instanceOf(VkDeviceAddress bottomLevel);
  void build(const Commands& commands) const;

  VkAccelerationStructureKHR handle = VK_NULL_HANDLE;
  VkDeviceAddress address = 0;

 private:
  const Device& device_;
  VkAccelerationStructureGeometryKHR geometry_;
  VkAccelerationStructureBuildGeometryInfoKHR info_;
  VkAccelerationStructureBuildRangeInfoKHR range_;
  std::optional<Buffer> storage_;
  std::optional<Buffer> scratch_;
  PFN_vkCmdBuildAccelerationStructuresKHR build_ = KIT_COMMAND(device_, vkCmdBuildAccelerationStructuresKHR);
};

}  // namespace kit
