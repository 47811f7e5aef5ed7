#pragma once

#include "simulator/objects/simulated_device.h"
#include "simulator/split/kept.h"

namespace clasp::simulator {

/// Rewrites one call's arguments so that its partitioned descriptors are ordinary ones of the driver's TLAS. What they
/// point to is copied first, and lasts as long as this. Everything throws on failure.
class Translation {
 public:
  explicit Translation(SimulatedDevice& device);

  void translate(VkDescriptorSetLayoutCreateInfo& info);
  void translate(VkDescriptorPoolCreateInfo& info);
  void translate(VkDescriptorUpdateTemplateCreateInfo& info);
  /// Drops a write that has no usable address, since the driver may not accept null descriptors.
  void translateWrites(const VkWriteDescriptorSet*& writes, uint32_t& count);
  /// `entries` are the template's partitioned ones.
  void translateData(const void*& data, VkDescriptorUpdateTemplate handle,
                     std::span<const VkDescriptorUpdateTemplateEntry> entries);

 private:
  void translateMutableTypes(const void*& chain);
  bool translateWrite(VkWriteDescriptorSet& write);
  VkAccelerationStructureKHR structureAt(VkDeviceAddress address) const;

  SimulatedDevice& device_;
  Kept kept_;
  ChainEditor editor_;
};

inline bool isPartitioned(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV;
}

inline void makeOrdinary(VkDescriptorType& type) {
  if (isPartitioned(type)) type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
}

}  // namespace clasp::simulator
