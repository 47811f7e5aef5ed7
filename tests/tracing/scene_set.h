#pragma once

#include "kit/commands.h"

namespace clasp::test {

/// A descriptor set of one acceleration structure, for compute shaders.
class SceneSet : kit::Pinned {
 public:
  /// If it is pushed, there is only the layout.
  SceneSet(const kit::Device& device, VkDescriptorType type, bool isPushed = false);
  ~SceneSet();

  VkWriteDescriptorSet write(VkDescriptorType type, const void* chain) const {
    return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, chain, handle, 0, 0, 1, type};
  }
  void bind(const kit::Commands& commands, VkPipelineLayout pipeline) const {
    vkCmdBindDescriptorSets(commands.handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, 0, 1, &handle, 0, nullptr);
  }

  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  VkDescriptorSet handle = VK_NULL_HANDLE;

 private:
  const kit::Device& device_;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
};

}  // namespace clasp::test
