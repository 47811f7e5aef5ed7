#pragma once

#include "kit/buffer.h"

/// One cluster operation, with the memory that its size query asks for.
class Operation {
 public:
  Operation(const kit::Device& device, const std::string& name, uint32_t count,
            VkClusterAccelerationStructureOpTypeNV type, VkClusterAccelerationStructureOpModeNV mode,
            VkClusterAccelerationStructureOpInputNV input)
      : info{.sType = VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
             .input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV, nullptr, count,
                       VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR, type, mode, input}},
        sizes(querySizes(device)),
        addresses(device, count * sizeof(VkDeviceAddress), kit::kStorage | kit::kBuildInput | kit::kObjects,
                  (name + " addresses").c_str()),
        // A move's scratch size comes back in updateScratchSize.
        scratch(device, std::max(sizes.buildScratchSize, sizes.updateScratchSize), kit::kStorage,
                (name + " scratch").c_str(), kit::Placement::kDeviceLocal),
        // In explicit mode the query gives the size of one object, and each gets a slot of that size.
        objects(device, (isExplicit() ? count : 1) * sizes.accelerationStructureSize, kit::kObjects, name.c_str(),
                kit::Placement::kDeviceLocal) {
    info.scratchData = scratch.address;
    info.dstAddressesArray = addresses.region(sizeof(VkDeviceAddress));
    if (!isExplicit()) info.dstImplicitData = objects.address;
    for (uint32_t i = 0; isExplicit() && i < count; ++i) {
      addresses.as<VkDeviceAddress>()[i] = objects.address + i * sizes.accelerationStructureSize;
    }
  }

  VkClusterAccelerationStructureCommandsInfoNV info;
  VkAccelerationStructureBuildSizesInfoKHR sizes;
  kit::Buffer addresses;
  kit::Buffer scratch;
  kit::Buffer objects;

 private:
  bool isExplicit() const {
    return info.input.opMode == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV;
  }

  VkAccelerationStructureBuildSizesInfoKHR querySizes(const kit::Device& device) const {
    VkAccelerationStructureBuildSizesInfoKHR answer = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    KIT_COMMAND(device, vkGetClusterAccelerationStructureBuildSizesNV)(device.handle, &info.input, &answer);
    return answer;
  }
};
