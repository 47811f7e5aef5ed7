#pragma once

#include <optional>

#include "kit/buffer.h"

/// One cluster operation, with the memory that its size query asks for.
class Operation {
 public:
  Operation(const kit::Device& device, const std::string& name, uint32_t count,
            VkClusterAccelerationStructureOpTypeNV type, VkClusterAccelerationStructureOpModeNV mode,
            VkClusterAccelerationStructureOpInputNV input)
      : addresses(device, count * sizeof(VkDeviceAddress), kit::kStorage | kit::kBuildInput | kit::kObjects,
                  (name + " addresses").c_str()) {
    info.input = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV,
                  nullptr,
                  count,
                  VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
                  type,
                  mode,
                  input};
    KIT_COMMAND(device, vkGetClusterAccelerationStructureBuildSizesNV)(device.handle, &info.input, &sizes);

    // A move's scratch size comes back in updateScratchSize.
    const VkDeviceSize scratchSize = std::max(sizes.buildScratchSize, sizes.updateScratchSize);
    info.scratchData =
        scratch.emplace(device, scratchSize, kit::kStorage, (name + " scratch").c_str(), kit::Placement::kDeviceLocal)
            .address;
    info.dstAddressesArray = addresses.region(sizeof(VkDeviceAddress));

    // In explicit mode the query gives the size of one object, and each gets a slot of that size.
    const bool isExplicit = mode == VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_EXPLICIT_DESTINATIONS_NV;
    const VkDeviceSize size = sizes.accelerationStructureSize;
    objects.emplace(device, isExplicit ? count * size : size, kit::kObjects, name.c_str(),
                    kit::Placement::kDeviceLocal);
    if (!isExplicit) info.dstImplicitData = objects->address;
    for (uint32_t i = 0; isExplicit && i < count; ++i) addresses.as<VkDeviceAddress>()[i] = objects->address + i * size;
  }

  VkClusterAccelerationStructureCommandsInfoNV info = {
      VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV};
  VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  kit::Buffer addresses;
  std::optional<kit::Buffer> scratch;
  std::optional<kit::Buffer> objects;
};
