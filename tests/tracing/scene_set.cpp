#include "tracing/scene_set.h"

namespace clasp::test {

SceneSet::SceneSet(const kit::Device& device, VkDescriptorType type, bool isPushed) : device_(device) {
  const VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateFlags flags = isPushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT : 0;
  const VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags, 1,
                                                &binding};
  kit::check(vkCreateDescriptorSetLayout(device.handle, &info, nullptr, &layout));
  if (isPushed) return;
  const VkDescriptorPoolSize size = {type, 1};
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  kit::check(vkCreateDescriptorPool(device.handle, &pool, nullptr, &pool_));
  const VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool_, 1,
                                                  &layout};
  kit::check(vkAllocateDescriptorSets(device.handle, &allocation, &handle));
}

SceneSet::~SceneSet() {
  vkDestroyDescriptorPool(device_.handle, pool_, nullptr);
  vkDestroyDescriptorSetLayout(device_.handle, layout, nullptr);
}

}  // namespace clasp::test
