#include "simulator/partitioned/descriptors.h"

#include "simulator/split/kept.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

constexpr VkDescriptorType kPartitionedType = VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV;

struct Descriptors : Feature<Descriptors, SimulatedDevice> {
  explicit Descriptors(SimulatedDevice& host);
};

void makeOrdinary(VkDescriptorType& type) {
  if (type == kPartitionedType) type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
}

/// Copies of what the driver must see changed. They last for one call.
struct Translation {
  void translateMutableTypes(const void*& head) {
    auto* info = chain.edit<VkMutableDescriptorTypeCreateInfoEXT>(
        head, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    if (info == nullptr) return;
    for (auto& list : kept.copy(info->pMutableDescriptorTypeLists, info->mutableDescriptorTypeListCount)) {
      const std::span types = kept.copy(list.pDescriptorTypes, list.descriptorTypeCount);
      // A list may name each type only once.
      if (std::ranges::contains(types, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)) {
        list.descriptorTypeCount -= static_cast<uint32_t>(std::ranges::remove(types, kPartitionedType).size());
      }
      std::ranges::for_each(types, makeOrdinary);
    }
  }

  void translate(VkDescriptorSetLayoutCreateInfo& info) {
    for (auto& binding : kept.copy(info.pBindings, info.bindingCount)) makeOrdinary(binding.descriptorType);
    translateMutableTypes(info.pNext);
  }

  void translate(VkDescriptorPoolCreateInfo& info) {
    for (auto& size : kept.copy(info.pPoolSizes, info.poolSizeCount)) makeOrdinary(size.type);
    translateMutableTypes(info.pNext);
  }

  void translate(VkWriteDescriptorSet& write) {
    makeOrdinary(write.descriptorType);
    auto* handles = static_cast<VkAccelerationStructureKHR*>(
        kept.allocate(write.descriptorCount * sizeof(VkAccelerationStructureKHR)));
    std::fill_n(handles, write.descriptorCount, VK_NULL_HANDLE);
    using Ordinary = VkWriteDescriptorSetAccelerationStructureKHR;
    write.pNext = new (kept.allocate(sizeof(Ordinary))) Ordinary{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, write.descriptorCount, handles};
  }

  /// False if there is no memory for it.
  bool translateWrites(const VkWriteDescriptorSet*& writes, uint32_t count) noexcept {
    const auto isPartitioned = [](const auto& write) { return write.descriptorType == kPartitionedType; };
    return std::none_of(writes, writes + count, isPartitioned) || attempt([&] {
             for (VkWriteDescriptorSet& write : kept.copy(writes, count)) {
               if (isPartitioned(write)) translate(write);
             }
           });
  }

  Kept kept;
  ChainEditor chain;
};

template <auto Create, typename Info, typename Object>
VKAPI_ATTR VkResult VKAPI_CALL createTranslated(VkDevice device, const Info* info,
                                                const VkAllocationCallbacks* allocator, Object* object) {
  Translation translation;
  Info copy = *info;
  if (!attempt([&] { translation.translate(copy); })) return VK_ERROR_OUT_OF_HOST_MEMORY;
  return (Descriptors::of(device).next.*Create)(device, &copy, allocator, object);
}

VKAPI_ATTR void VKAPI_CALL UpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet* writes,
                                                uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  Translation translation;
  if (!translation.translateWrites(writes, count)) return;
  Descriptors::of(device).next.UpdateDescriptorSets(device, count, writes, copyCount, copies);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet(VkCommandBuffer commands, VkPipelineBindPoint point,
                                                VkPipelineLayout layout, uint32_t set, uint32_t count,
                                                const VkWriteDescriptorSet* writes) {
  Translation translation;
  if (!translation.translateWrites(writes, count)) return;
  Descriptors::of(commands).next.CmdPushDescriptorSet(commands, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet2(VkCommandBuffer commands, const VkPushDescriptorSetInfo* info) {
  Translation translation;
  VkPushDescriptorSetInfo copy = *info;
  if (!translation.translateWrites(copy.pDescriptorWrites, copy.descriptorWriteCount)) return;
  Descriptors::of(commands).next.CmdPushDescriptorSet2(commands, &copy);
}

Descriptors::Descriptors(SimulatedDevice& host) : Feature(host) {
  using Vk = DeviceDispatch;
  intercept({
      CLASP_HOOK_AS(CreateDescriptorSetLayout, createTranslated<&Vk::CreateDescriptorSetLayout>),
      CLASP_HOOK_AS(CreateDescriptorPool, createTranslated<&Vk::CreateDescriptorPool>),
      CLASP_HOOK(UpdateDescriptorSets),
      CLASP_HOOK(CmdPushDescriptorSet),
      CLASP_HOOK(CmdPushDescriptorSet2),
  });
}

}  // namespace

void translateDescriptors(SimulatedDevice& device) { device.require<Descriptors>(); }

}  // namespace clasp::simulator
