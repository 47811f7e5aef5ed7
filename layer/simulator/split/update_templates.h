#pragma once

#include <mutex>
#include <unordered_map>

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

/// What describes a descriptor of some type when it is written.
enum class DescriptorData : uint8_t { kImage, kBuffer, kTexelView, kBytes, kHandle };
DescriptorData dataOf(VkDescriptorType type);

struct UpdateTemplate {
  size_t dataBytes = 0;
};

/// Knows how much data each descriptor update template reads. A template lives on while a recording may repeat it.
class UpdateTemplates : public Feature<UpdateTemplates, SimulatedDevice> {
 public:
  explicit UpdateTemplates(SimulatedDevice& host);
  std::shared_ptr<const UpdateTemplate> find(VkDescriptorUpdateTemplate handle);

 private:
  static VKAPI_ATTR VkResult VKAPI_CALL CreateDescriptorUpdateTemplate(VkDevice handle,
                                                                       const VkDescriptorUpdateTemplateCreateInfo* info,
                                                                       const VkAllocationCallbacks* allocator,
                                                                       VkDescriptorUpdateTemplate* created);
  static VKAPI_ATTR void VKAPI_CALL DestroyDescriptorUpdateTemplate(VkDevice handle,
                                                                    VkDescriptorUpdateTemplate destroyed,
                                                                    const VkAllocationCallbacks* allocator);

  std::mutex mutex_;
  std::unordered_map<VkDescriptorUpdateTemplate, std::shared_ptr<const UpdateTemplate>> live_;
};

}  // namespace clasp::simulator
