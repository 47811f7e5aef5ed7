#pragma once

#include <optional>

#include "kit/pipelines.h"

namespace clasp::test {

/// An ordinary acceleration structure of any geometries and flags.
class GeneralStructure : kit::Pinned {
 public:
  using Geometry = VkAccelerationStructureGeometryKHR;

  GeneralStructure(const kit::Device& device, std::vector<Geometry> geometries, const std::vector<uint32_t>& counts,
                   VkBuildAccelerationStructureFlagsKHR flags, VkDeviceSize compactedSize = 0)
      : device_(device), geometries_(std::move(geometries)) {
    const bool isTop = geometries_[0].geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    info_ = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = isTop ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = flags,
        .geometryCount = static_cast<uint32_t>(geometries_.size()),
        .pGeometries = geometries_.data()};
    for (const uint32_t count : counts) ranges_.push_back({count});
    VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    KIT_COMMAND(device, vkGetAccelerationStructureBuildSizesKHR)
    (device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info_, counts.data(), &sizes);
    constexpr auto kLocal = kit::Placement::kDeviceLocal;
    storage_.emplace(device, compactedSize != 0 ? compactedSize : sizes.accelerationStructureSize, kit::kObjects,
                     nullptr, kLocal);
    scratch_.emplace(device, std::max(sizes.buildScratchSize, sizes.updateScratchSize), kit::kStorage, nullptr, kLocal);
    const VkAccelerationStructureCreateInfoKHR creation = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                           nullptr,
                                                           0,
                                                           storage_->handle,
                                                           0,
                                                           storage_->size,
                                                           info_.type};
    kit::check(KIT_COMMAND(device, vkCreateAccelerationStructureKHR)(device.handle, &creation, nullptr, &handle));
    const VkAccelerationStructureDeviceAddressInfoKHR query = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, handle};
    address = KIT_COMMAND(device, vkGetAccelerationStructureDeviceAddressKHR)(device.handle, &query);
    info_.dstAccelerationStructure = handle;
    info_.scratchData.deviceAddress = scratch_->address;
  }
  ~GeneralStructure() { KIT_COMMAND(device_, vkDestroyAccelerationStructureKHR)(device_.handle, handle, nullptr); }

  /// Of floats. Without an array of 32-bit indices, each three vertices are a triangle.
  static Geometry triangles(VkDeviceAddress vertices, uint32_t count, VkGeometryFlagsKHR flags,
                            VkDeviceAddress indices = 0) {
    Geometry geometry = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, .flags = flags};
    geometry.geometry.triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                   nullptr,
                                   VK_FORMAT_R32G32B32_SFLOAT,
                                   {vertices},
                                   3 * sizeof(float),
                                   std::max(count, 1U) - 1,
                                   indices != 0 ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
                                   {indices}};
    return geometry;
  }

  void build(const kit::Commands& commands, bool update = false) const {
    VkAccelerationStructureBuildGeometryInfoKHR info = info_;
    if (update) {
      info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
      info.srcAccelerationStructure = handle;
    }
    const VkAccelerationStructureBuildRangeInfoKHR* ranges = ranges_.data();
    KIT_COMMAND(device_, vkCmdBuildAccelerationStructuresKHR)(commands.handle, 1, &info, &ranges);
    commands.barrier();
  }

  VkAccelerationStructureKHR handle = VK_NULL_HANDLE;
  VkDeviceAddress address = 0;

 private:
  const kit::Device& device_;
  std::vector<Geometry> geometries_;
  std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges_;
  VkAccelerationStructureBuildGeometryInfoKHR info_;
  std::optional<kit::Buffer> storage_;
  std::optional<kit::Buffer> scratch_;
};

}  // namespace clasp::test
