// KHR acceleration structures. What was last built at an address decides what it is, whatever handles the program has.
#include "track/commands/noting.h"
#include "validation/features/overwrites/overwrites.h"

namespace clasp::validation {
namespace {

using StructureInfo = VkAccelerationStructureBuildGeometryInfoKHR;

void noteStructure(const CommandBuffer& buffer, const char* command, VkAccelerationStructureKHR structure,
                   VkDeviceSize mostBytes = VK_WHOLE_SIZE) {
  const auto [address, size] = buffer.device.buffers.rangeOf(structure);
  if (address == 0) return;
  Overwrites::add(buffer, {.address = address,
                           .bytes = std::min(size, mostBytes),
                           .number = Overwrites::of(buffer.device).number(buffer, command),
                           .cause = kByWrite,
                           .isStructure = 1});
}

/// A structure may have been created larger than its build needs, so the driver is asked what the build writes.
void noteBuild(const CommandBuffer& buffer, const char* command, const StructureInfo& info, const uint32_t* counts) {
  TrackedDevice& device = buffer.device;
  VkAccelerationStructureBuildSizesInfoKHR sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  device.vk.GetAccelerationStructureBuildSizesKHR(device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                                  counts, &sizes);
  noteStructure(buffer, command, info.dstAccelerationStructure, sizes.accelerationStructureSize);
  const VkDeviceAddress scratch = info.scratchData.deviceAddress;
  if (!device.buffers.mayHoldObjects(scratch)) return;
  const bool updates = info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
  Overwrites::add(buffer, {.address = scratch,
                           .bytes = updates ? sizes.updateScratchSize : sizes.buildScratchSize,
                           .number = Overwrites::of(device).number(buffer, "the scratch memory of KHR build"),
                           .cause = kByWrite});
}

constexpr auto kDirectBuild = [](CommandBuffer& buffer, uint32_t count, const StructureInfo* infos,
                                 const VkAccelerationStructureBuildRangeInfoKHR* const* ranges) {
  constexpr const char* kName = "vkCmdBuildAccelerationStructuresKHR";
  for (uint32_t i = 0; i < count; ++i) {
    const bool noted = attempt([&] {
      std::array<uint32_t, 64> room;
      std::pmr::monotonic_buffer_resource resource(room.data(), sizeof room);
      std::pmr::vector<uint32_t> counts(infos[i].geometryCount, &resource);
      for (size_t j = 0; j < counts.size(); ++j) counts[j] = ranges[i][j].primitiveCount;
      noteBuild(buffer, kName, infos[i], counts.data());
    });
    if (!noted) noteStructure(buffer, kName, infos[i].dstAccelerationStructure, 1);
  }
};

constexpr auto kIndirectBuild = [](CommandBuffer& buffer, uint32_t count, const StructureInfo* infos,
                                   const VkDeviceAddress* /*ranges*/, const uint32_t* /*strides*/,
                                   const uint32_t* const* mostCounts) {
  for (uint32_t i = 0; i < count; ++i)
    noteBuild(buffer, "vkCmdBuildAccelerationStructuresIndirectKHR", infos[i], mostCounts[i]);
};

constexpr auto kCopyStructure = [](CommandBuffer& buffer, const VkCopyAccelerationStructureInfoKHR* info) {
  noteStructure(buffer, "vkCmdCopyAccelerationStructureKHR", info->dst);
};

constexpr auto kDeserialize = [](CommandBuffer& buffer, const VkCopyMemoryToAccelerationStructureInfoKHR* info) {
  noteStructure(buffer, "vkCmdCopyMemoryToAccelerationStructureKHR", info->dst);
};

template <auto Next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL copyOnHost(VkDevice handle, VkDeferredOperationKHR operation, const Info* info) {
  auto& self = Overwrites::of(handle);
  Ledger::of(self.device).doubts.addFinished(self.device.buffers.rangeOf(info->dst));
  return (self.next.*Next)(handle, operation, info);
}

VKAPI_ATTR VkResult VKAPI_CALL BuildAccelerationStructuresKHR(
    VkDevice handle, VkDeferredOperationKHR operation, uint32_t count, const StructureInfo* infos,
    const VkAccelerationStructureBuildRangeInfoKHR* const* ranges) {
  auto& self = Overwrites::of(handle);
  for (const StructureInfo& info : std::span(infos, count)) {
    Ledger::of(self.device).doubts.addFinished(self.device.buffers.rangeOf(info.dstAccelerationStructure));
  }
  return self.next.BuildAccelerationStructuresKHR(handle, operation, count, infos, ranges);
}

}  // namespace

void Overwrites::hookStructures() {
  intercept({
      CLASP_NOTE(CmdBuildAccelerationStructuresKHR, kDirectBuild),
      CLASP_NOTE(CmdBuildAccelerationStructuresIndirectKHR, kIndirectBuild),
      CLASP_NOTE(CmdCopyAccelerationStructureKHR, kCopyStructure),
      CLASP_NOTE(CmdCopyMemoryToAccelerationStructureKHR, kDeserialize),
      CLASP_HOOK(BuildAccelerationStructuresKHR),
      CLASP_HOOK_AS(CopyAccelerationStructureKHR, copyOnHost<&DeviceDispatch::CopyAccelerationStructureKHR>),
      CLASP_HOOK_AS(CopyMemoryToAccelerationStructureKHR,
                    copyOnHost<&DeviceDispatch::CopyMemoryToAccelerationStructureKHR>),
  });
}

}  // namespace clasp::validation
