#include "simulator/split/update_templates.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

size_t endOf(const VkDescriptorUpdateTemplateEntry& entry) {
  const DescriptorData data = dataOf(entry.descriptorType);
  if (entry.descriptorCount == 0) return 0;
  if (data == DescriptorData::kBytes) return entry.offset + entry.descriptorCount;
  const size_t each = data == DescriptorData::kImage    ? sizeof(VkDescriptorImageInfo)
                      : data == DescriptorData::kBuffer ? sizeof(VkDescriptorBufferInfo)
                                                        : sizeof(uint64_t);
  return entry.offset + (entry.descriptorCount - 1) * entry.stride + each;
}

}  // namespace

DescriptorData dataOf(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM: return DescriptorData::kImage;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return DescriptorData::kBuffer;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return DescriptorData::kTexelView;
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return DescriptorData::kBytes;
    default: return DescriptorData::kHandle;
  }
}

UpdateTemplates::UpdateTemplates(SimulatedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(CreateDescriptorUpdateTemplate), CLASP_HOOK(DestroyDescriptorUpdateTemplate)});
}

std::shared_ptr<const UpdateTemplate> UpdateTemplates::find(VkDescriptorUpdateTemplate handle) {
  const std::lock_guard lock(mutex_);
  const auto found = live_.find(handle);
  return found != live_.end() ? found->second : nullptr;
}

// The program's allocator may be gone by the time that the template is destroyed, so it is never used.

VkResult UpdateTemplates::CreateDescriptorUpdateTemplate(VkDevice handle,
                                                         const VkDescriptorUpdateTemplateCreateInfo* info,
                                                         const VkAllocationCallbacks* /*allocator*/,
                                                         VkDescriptorUpdateTemplate* created) {
  auto& self = of(handle);
  std::unique_ptr<UpdateTemplate> facts;
  if (!attempt([&] { facts = std::make_unique<UpdateTemplate>(); })) return VK_ERROR_OUT_OF_HOST_MEMORY;
  for (const auto& entry : std::span(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount)) {
    facts->dataBytes = std::max(facts->dataBytes, endOf(entry));
  }
  const VkResult result = self.next.CreateDescriptorUpdateTemplate(handle, info, nullptr, created);
  if (result != VK_SUCCESS) return result;
  const auto destroy = [handle, made = *created, next = self.next.DestroyDescriptorUpdateTemplate](auto* owned) {
    next(handle, made, nullptr);
    delete owned;
  };
  const bool tracked = attempt([&] {
    std::shared_ptr<const UpdateTemplate> owner(facts.release(), destroy);
    const std::lock_guard lock(self.mutex_);
    self.live_[*created] = std::move(owner);
  });
  return tracked ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void UpdateTemplates::DestroyDescriptorUpdateTemplate(VkDevice handle, VkDescriptorUpdateTemplate destroyed,
                                                      const VkAllocationCallbacks* /*allocator*/) {
  auto& self = of(handle);
  const std::lock_guard lock(self.mutex_);
  self.live_.erase(destroyed);
}

}  // namespace clasp::simulator
