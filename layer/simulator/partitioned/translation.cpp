#include "simulator/partitioned/translation.h"

#include "base/os/os.h"
#include "simulator/partitioned/places.h"
#include "simulator/split/update_templates.h"

namespace clasp::simulator {
namespace {

const VkWriteDescriptorSetPartitionedAccelerationStructureNV* addressesOf(const VkWriteDescriptorSet& write) {
  return findInChain<VkWriteDescriptorSetPartitionedAccelerationStructureNV>(
      write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV);
}

bool writesAddresses(const VkWriteDescriptorSet& write) {
  return isPartitioned(write.descriptorType) ||
         (write.descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR && addressesOf(write) != nullptr);
}

}  // namespace

Translation::Translation(SimulatedDevice& device) : device_(device), kept_(&UpdateTemplates::of(device)) {}

VkAccelerationStructureKHR Translation::structureAt(VkDeviceAddress address) const {
  return device_.traces() ? Places::of(device_).structureAt(address) : VK_NULL_HANDLE;
}

void Translation::translateMutableTypes(const void*& chain) {
  auto* info = editor_.edit<VkMutableDescriptorTypeCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
  if (info == nullptr) return;
  for (auto& list : kept_.copy(info->pMutableDescriptorTypeLists, info->mutableDescriptorTypeListCount)) {
    const std::span types = kept_.copy(list.pDescriptorTypes, list.descriptorTypeCount);
    // A list may name each type only once.
    if (std::ranges::contains(types, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)) {
      list.descriptorTypeCount -= static_cast<uint32_t>(std::ranges::remove_if(types, isPartitioned).size());
    }
    std::ranges::for_each(types, makeOrdinary);
  }
}

void Translation::translate(VkDescriptorSetLayoutCreateInfo& info) {
  for (auto& binding : kept_.copy(info.pBindings, info.bindingCount)) makeOrdinary(binding.descriptorType);
  translateMutableTypes(info.pNext);
}

void Translation::translate(VkDescriptorPoolCreateInfo& info) {
  for (auto& size : kept_.copy(info.pPoolSizes, info.poolSizeCount)) makeOrdinary(size.type);
  translateMutableTypes(info.pNext);
}

void Translation::translate(VkDescriptorUpdateTemplateCreateInfo& info) {
  for (auto& entry : kept_.copy(info.pDescriptorUpdateEntries, info.descriptorUpdateEntryCount)) {
    makeOrdinary(entry.descriptorType);
  }
}

/// Returns whether any address is usable. The others become null descriptors.
bool Translation::translateWrite(VkWriteDescriptorSet& write) {
  const auto* given = addressesOf(write);
  const uint32_t known = given != nullptr ? given->accelerationStructureCount : 0;
  auto* structures = static_cast<VkAccelerationStructureKHR*>(
      kept_.allocate(write.descriptorCount * sizeof(VkAccelerationStructureKHR)));
  bool isUsable = false;
  for (uint32_t i = 0; i < write.descriptorCount; ++i) {
    const bool isGiven =
        i < known && given->pAccelerationStructures != nullptr && os::canRead(given->pAccelerationStructures + i);
    structures[i] = isGiven ? structureAt(given->pAccelerationStructures[i]) : VK_NULL_HANDLE;
    isUsable = isUsable || structures[i] != VK_NULL_HANDLE || (isGiven && given->pAccelerationStructures[i] == 0);
  }
  using Ordinary = VkWriteDescriptorSetAccelerationStructureKHR;
  write.pNext = new (kept_.allocate(sizeof(Ordinary))) Ordinary{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, write.descriptorCount, structures};
  makeOrdinary(write.descriptorType);
  return isUsable;
}

void Translation::translateWrites(const VkWriteDescriptorSet*& writes, uint32_t& count) {
  if (std::none_of(writes, writes + count, writesAddresses)) return;
  const std::span copies = kept_.copy(writes, std::exchange(count, 0));
  for (VkWriteDescriptorSet& write : copies) {
    if (!writesAddresses(write) || translateWrite(write)) copies[count++] = write;
  }
}

void Translation::translateData(const void*& data, VkDescriptorUpdateTemplate handle,
                                std::span<const VkDescriptorUpdateTemplateEntry> entries) {
  const std::shared_ptr<const UpdateTemplate> known = kept_.templates->find(handle);
  if (!known || entries.empty()) return;
  const auto* original = static_cast<const std::byte*>(data);
  const std::span copy = kept_.copy(data, known->dataBytes);
  for (const VkDescriptorUpdateTemplateEntry& entry : entries) {
    for (size_t i = 0; i < entry.descriptorCount; ++i) {
      const size_t offset = entry.offset + i * entry.stride;
      VkDeviceAddress address = 0;
      std::memcpy(&address, original + offset, sizeof address);
      const uint64_t structure = handleBits(structureAt(address));
      std::memcpy(&copy[offset], &structure, sizeof structure);
    }
  }
}

}  // namespace clasp::simulator
