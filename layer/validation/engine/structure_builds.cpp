// The ranges that the builds of KHR acceleration structures use.
#include <memory_resource>

#include "track/commands/noting.h"
#include "validation/engine/extents.h"
#include "validation/engine/memory_commands.h"

namespace clasp::validation {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

struct Build {
  void add(StructureRange::Role role, VkDeviceAddress address, VkDeviceSize bytes, uint64_t stride = 0,
           uint32_t elementBytes = 0) const {
    MemoryCommands::of(buffer.device)
        .builds(buffer, {command,
                         {address, bytes},
                         role,
                         info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
                         stride,
                         elementBytes});
  }

  void addArray(StructureRange::Role role, VkDeviceAddress address, uint32_t count, uint64_t stride,
                uint32_t elementBytes) const {
    if (address != 0) add(role, address, arrayBytes(count, stride, elementBytes), stride, elementBytes);
  }

  /// A structure may have been created larger than its build needs, so the driver is asked what the build writes.
  void addOutputs(const uint32_t* counts) const {
    TrackedDevice& device = buffer.device;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device.vk.GetAccelerationStructureBuildSizesKHR(device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                    &info, counts, &sizes);
    const AddressRange destination = device.buffers.rangeOf(info.dstAccelerationStructure);
    add(StructureRange::kDestination, destination.address, std::min(destination.size, sizes.accelerationStructureSize));
    const bool updates = info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    add(StructureRange::kScratch, info.scratchData.deviceAddress,
        updates ? sizes.updateScratchSize : sizes.buildScratchSize);
    if (updates) add(StructureRange::kSource, device.buffers.rangeOf(info.srcAccelerationStructure).address, 1);
  }

  void addGeometry(const VkAccelerationStructureGeometryKHR& geometry, const BuildRange& range) const {
    const uint32_t count = range.primitiveCount;
    if (geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
      const auto& instances = geometry.geometry.instances;
      const uint64_t each = instances.arrayOfPointers != VK_FALSE ? sizeof(VkDeviceAddress) : kInstanceBytes;
      add(StructureRange::kInstances, instances.data.deviceAddress + range.primitiveOffset, count * each);
    } else if (geometry.geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
      const auto& boxes = geometry.geometry.aabbs;
      addArray(StructureRange::kGeometry, boxes.data.deviceAddress + range.primitiveOffset, count, boxes.stride,
               sizeof(VkAabbPositionsKHR));
    } else if (geometry.geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR && count != 0) {
      const auto& triangles = geometry.geometry.triangles;
      const uint32_t position = ValidatedDevice::of(buffer).facts.vertexFormat(triangles.vertexFormat).bytes;
      const VkDeviceAddress first = triangles.vertexData.deviceAddress + range.firstVertex * triangles.vertexStride;
      if (triangles.indexType == VK_INDEX_TYPE_NONE_KHR) {
        return addArray(StructureRange::kGeometry, first + range.primitiveOffset, 3 * count, triangles.vertexStride,
                        position);
      }
      const uint64_t index = triangles.indexType == VK_INDEX_TYPE_UINT32   ? 4
                             : triangles.indexType == VK_INDEX_TYPE_UINT16 ? 2
                                                                           : 1;
      add(StructureRange::kGeometry, triangles.indexData.deviceAddress + range.primitiveOffset, 3 * index * count);
      const uint32_t vertices = triangles.maxVertex - std::min(range.firstVertex, triangles.maxVertex) + 1;
      addArray(StructureRange::kGeometry, first, vertices, triangles.vertexStride, position);
    }
  }

  CommandBuffer& buffer;
  const char* command;
  const BuildInfo& info;
};

constexpr auto kDirectBuild = [](CommandBuffer& buffer, uint32_t count, const BuildInfo* infos,
                                 const BuildRange* const* ranges) {
  for (uint32_t i = 0; i < count; ++i) {
    const Build build = {buffer, "vkCmdBuildAccelerationStructuresKHR", infos[i]};
    const bool sized = attempt([&] {
      std::array<uint32_t, 64> room;
      std::pmr::monotonic_buffer_resource resource(room.data(), sizeof room);
      std::pmr::vector<uint32_t> counts(infos[i].geometryCount, &resource);
      for (size_t j = 0; j < counts.size(); ++j) counts[j] = ranges[i][j].primitiveCount;
      build.addOutputs(counts.data());
    });
    if (!sized)
      build.add(StructureRange::kDestination, buffer.device.buffers.rangeOf(infos[i].dstAccelerationStructure).address,
                1);
    for (uint32_t j = 0; j < infos[i].geometryCount; ++j) {
      build.addGeometry(infos[i].pGeometries != nullptr ? infos[i].pGeometries[j] : *infos[i].ppGeometries[j],
                        ranges[i][j]);
    }
  }
};

constexpr auto kIndirectBuild = [](CommandBuffer& buffer, uint32_t count, const BuildInfo* infos,
                                   const VkDeviceAddress* /*ranges*/, const uint32_t* /*strides*/,
                                   const uint32_t* const* mostCounts) {
  for (uint32_t i = 0; i < count; ++i) {
    Build{buffer, "vkCmdBuildAccelerationStructuresIndirectKHR", infos[i]}.addOutputs(mostCounts[i]);
  }
};

}  // namespace

void MemoryCommands::hookBuilds() {
  intercept({CLASP_NOTE(CmdBuildAccelerationStructuresKHR, kDirectBuild),
             CLASP_NOTE(CmdBuildAccelerationStructuresIndirectKHR, kIndirectBuild)});
}

}  // namespace clasp::validation
