#include "simulator/partitioned/descriptors.h"

#include "simulator/partitioned/translation.h"
#include "simulator/split/update_templates.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

using TemplateEntries = std::vector<VkDescriptorUpdateTemplateEntry>;

struct Descriptors : Feature<Descriptors, SimulatedDevice> {
  explicit Descriptors(SimulatedDevice& host);

  void translateData(Translation& translation, VkDescriptorUpdateTemplate handle, const void*& data) {
    const std::lock_guard lock(mutex);
    const auto found = partitionedEntries.find(handle);
    if (found != partitionedEntries.end()) translation.translateData(data, handle, found->second);
  }

  std::mutex mutex;
  std::unordered_map<VkDescriptorUpdateTemplate, TemplateEntries> partitionedEntries;
};

template <auto Create, typename Info, typename Object>
VKAPI_ATTR VkResult VKAPI_CALL createTranslated(VkDevice device, const Info* info,
                                                const VkAllocationCallbacks* allocator, Object* object) {
  auto& self = Descriptors::of(device);
  Translation translation(self.device);
  Info copy = *info;
  if (!attempt([&] { translation.translate(copy); })) return VK_ERROR_OUT_OF_HOST_MEMORY;
  return (self.next.*Create)(device, &copy, allocator, object);
}

VKAPI_ATTR void VKAPI_CALL GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo* info,
                                                         VkDescriptorSetLayoutSupport* support) {
  auto& self = Descriptors::of(device);
  Translation translation(self.device);
  VkDescriptorSetLayoutCreateInfo copy = *info;
  support->supported = VK_FALSE;
  if (attempt([&] { translation.translate(copy); })) self.next.GetDescriptorSetLayoutSupport(device, &copy, support);
}

VKAPI_ATTR void VKAPI_CALL GetDescriptorEXT(VkDevice device, const VkDescriptorGetInfoEXT* info, size_t bytes,
                                            void* descriptor) {
  VkDescriptorGetInfoEXT copy = *info;
  makeOrdinary(copy.type);
  Descriptors::of(device).next.GetDescriptorEXT(device, &copy, bytes, descriptor);
}

VKAPI_ATTR void VKAPI_CALL UpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet* writes,
                                                uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  auto& self = Descriptors::of(device);
  Translation translation(self.device);
  if (!attempt([&] { translation.translateWrites(writes, count); })) return;
  self.next.UpdateDescriptorSets(device, count, writes, copyCount, copies);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet(VkCommandBuffer commands, VkPipelineBindPoint point,
                                                VkPipelineLayout layout, uint32_t set, uint32_t count,
                                                const VkWriteDescriptorSet* writes) {
  auto& self = Descriptors::of(commands);
  Translation translation(self.device);
  if (!attempt([&] { translation.translateWrites(writes, count); }) || count == 0) return;
  self.next.CmdPushDescriptorSet(commands, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet2(VkCommandBuffer commands, const VkPushDescriptorSetInfo* info) {
  auto& self = Descriptors::of(commands);
  Translation translation(self.device);
  VkPushDescriptorSetInfo copy = *info;
  if (!attempt([&] { translation.translateWrites(copy.pDescriptorWrites, copy.descriptorWriteCount); })) return;
  if (copy.descriptorWriteCount != 0) self.next.CmdPushDescriptorSet2(commands, &copy);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDescriptorUpdateTemplate(VkDevice device,
                                                              const VkDescriptorUpdateTemplateCreateInfo* info,
                                                              const VkAllocationCallbacks* allocator,
                                                              VkDescriptorUpdateTemplate* created) {
  auto& self = Descriptors::of(device);
  const VkResult result =
      createTranslated<&DeviceDispatch::CreateDescriptorUpdateTemplate>(device, info, allocator, created);
  if (result != VK_SUCCESS) return result;
  const bool noted = attempt([&] {
    TemplateEntries entries(info->pDescriptorUpdateEntries,
                            info->pDescriptorUpdateEntries + info->descriptorUpdateEntryCount);
    std::erase_if(entries, [](const auto& entry) { return !isPartitioned(entry.descriptorType); });
    const std::lock_guard lock(self.mutex);
    if (!entries.empty()) self.partitionedEntries[*created] = std::move(entries);
  });
  if (noted) return result;
  self.next.DestroyDescriptorUpdateTemplate(device, *created, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate handle,
                                                           const VkAllocationCallbacks* allocator) {
  auto& self = Descriptors::of(device);
  const std::lock_guard lock(self.mutex);
  self.partitionedEntries.erase(handle);
  self.next.DestroyDescriptorUpdateTemplate(device, handle, allocator);
}

VKAPI_ATTR void VKAPI_CALL UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                                           VkDescriptorUpdateTemplate handle, const void* data) {
  auto& self = Descriptors::of(device);
  Translation translation(self.device);
  if (!attempt([&] { self.translateData(translation, handle, data); })) return;
  self.next.UpdateDescriptorSetWithTemplate(device, set, handle, data);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSetWithTemplate(VkCommandBuffer commands, VkDescriptorUpdateTemplate handle,
                                                            VkPipelineLayout layout, uint32_t set, const void* data) {
  auto& self = Descriptors::of(commands);
  Translation translation(self.device);
  if (!attempt([&] { self.translateData(translation, handle, data); })) return;
  self.next.CmdPushDescriptorSetWithTemplate(commands, handle, layout, set, data);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSetWithTemplate2(VkCommandBuffer commands,
                                                             const VkPushDescriptorSetWithTemplateInfo* info) {
  auto& self = Descriptors::of(commands);
  Translation translation(self.device);
  VkPushDescriptorSetWithTemplateInfo copy = *info;
  if (!attempt([&] { self.translateData(translation, copy.descriptorUpdateTemplate, copy.pData); })) return;
  self.next.CmdPushDescriptorSetWithTemplate2(commands, &copy);
}

Descriptors::Descriptors(SimulatedDevice& host) : Feature(host) {
  intercept({
      CLASP_HOOK_AS(CreateDescriptorSetLayout, createTranslated<&DeviceDispatch::CreateDescriptorSetLayout>),
      CLASP_HOOK_AS(CreateDescriptorPool, createTranslated<&DeviceDispatch::CreateDescriptorPool>),
      CLASP_HOOK(GetDescriptorSetLayoutSupport),
      CLASP_HOOK(GetDescriptorEXT),
      CLASP_HOOK(UpdateDescriptorSets),
      CLASP_HOOK(CmdPushDescriptorSet),
      CLASP_HOOK(CmdPushDescriptorSet2),
      CLASP_HOOK(CreateDescriptorUpdateTemplate),
      CLASP_HOOK(DestroyDescriptorUpdateTemplate),
      CLASP_HOOK(UpdateDescriptorSetWithTemplate),
      CLASP_HOOK(CmdPushDescriptorSetWithTemplate),
      CLASP_HOOK(CmdPushDescriptorSetWithTemplate2),
  });
}

}  // namespace

void translateDescriptors(SimulatedDevice& device) {
  device.require<UpdateTemplates>();
  device.require<Descriptors>();
}

}  // namespace clasp::simulator
