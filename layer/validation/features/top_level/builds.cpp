// Every command that writes a TLAS.
#include "validation/features/top_level/top_level_checks.h"
#include "vk/top_level_builds.h"

namespace clasp::validation {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

void skipTopLevel(TopLevelChecks& self, const BuildInfo& info, const char* command) {
  if (info.type != VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR) return;
  self.topLevels.markUnknown(handleBits(info.dstAccelerationStructure));
  self.device.noteGap(kGapTopLevel, command);
}

VKAPI_ATTR void VKAPI_CALL CmdBuildAccelerationStructuresKHR(VkCommandBuffer handle, uint32_t count,
                                                             const BuildInfo* infos, const BuildRange* const* ranges) {
  constexpr const char* kName = "vkCmdBuildAccelerationStructuresKHR";
  auto& self = TopLevelChecks::of(handle);
  CommandBuffer* buffer = CommandBuffer::find(handle);
  for (uint32_t i = 0; i < count; ++i) {
    const VkAccelerationStructureGeometryKHR* geometry = plainInstancesOf(infos[i]);
    if (geometry == nullptr || buffer == nullptr || !buffer->acceptsDispatches()) {
      skipTopLevel(self, infos[i], kName);
      continue;
    }
    const VkAccelerationStructureKHR built = infos[i].dstAccelerationStructure;
    const AddressRange place = self.device.buffers.rangeOf(built);
    const TopLevelArguments arguments = {
        .instances = geometry->geometry.instances.data.deviceAddress + ranges[i]->primitiveOffset,
        .address = place.address,
        // The structure may have been created larger than it needs, but is never smaller than its instances.
        .size = std::min<uint64_t>(place.size, (uint64_t{ranges[i]->primitiveCount} + 1) * kInstanceBytes),
        .count = ranges[i]->primitiveCount,
        .arrayOfPointers = geometry->geometry.instances.arrayOfPointers,
        .infoIndex = i,
    };
    if (!self.record(*buffer, kName, kBuildAccess.stages, arguments, built))
      self.topLevels.markUnknown(handleBits(built));
  }
  self.next.CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
}

// A TLAS that is written in any other way may or may not hold clusters, which keeps the trace rules from guessing.

template <auto Next, const auto& Note, typename Result, typename Handle, typename... Args>
VKAPI_ATTR Result VKAPI_CALL unseenWrite(Handle handle, Args... args) {
  auto& self = TopLevelChecks::of(handle);
  Note(self, args...);
  return (self.next.*Next)(handle, args...);
}

constexpr auto kBuiltIndirectly = [](TopLevelChecks& self, uint32_t count, const BuildInfo* infos, auto... /*ranges*/) {
  for (const BuildInfo& info : std::span(infos, count))
    skipTopLevel(self, info, "vkCmdBuildAccelerationStructuresIndirectKHR");
};

constexpr auto kCopied = [](TopLevelChecks& self, const VkCopyAccelerationStructureInfoKHR* info) {
  self.topLevels.markCopy(handleBits(info->src), handleBits(info->dst));
};

constexpr auto kDeserialized = [](TopLevelChecks& self, const VkCopyMemoryToAccelerationStructureInfoKHR* info) {
  self.topLevels.markUnknown(handleBits(info->dst));
};

constexpr auto kForeignBuild = [](TopLevelChecks& self, auto... /*arguments*/) { self.topLevels.markUnknown(0); };

}  // namespace

#define CLASP_UNSEEN(name, note) CLASP_HOOK_AS(name, unseenWrite<&DeviceDispatch::name, note>)

void TopLevelChecks::hookBuilds() {
  intercept({
      CLASP_HOOK(CmdBuildAccelerationStructuresKHR),
      CLASP_UNSEEN(CmdBuildAccelerationStructuresIndirectKHR, kBuiltIndirectly),
      CLASP_UNSEEN(CmdCopyAccelerationStructureKHR, kCopied),
      CLASP_UNSEEN(CmdCopyMemoryToAccelerationStructureKHR, kDeserialized),
      CLASP_UNSEEN(CmdBuildAccelerationStructureNV, kForeignBuild),
      CLASP_UNSEEN(BuildAccelerationStructuresKHR, kForeignBuild),
      CLASP_UNSEEN(CopyAccelerationStructureKHR, kForeignBuild),
      CLASP_UNSEEN(CopyMemoryToAccelerationStructureKHR, kForeignBuild),
  });
}

}  // namespace clasp::validation
