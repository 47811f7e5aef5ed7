// KHR acceleration structures. What was last built at an address decides what it is, whatever handles the program has.
#include "track/commands/noting.h"
#include "validation/features/overwrites/overwrites.h"

namespace clasp::validation {
namespace {

using StructureInfo = VkAccelerationStructureBuildGeometryInfoKHR;

void noteStructure(const CommandBuffer& buffer, const char* command, AddressRange range, bool isTopLevel = false) {
  if (range.address == 0) return;
  Overwrites::add(buffer, {.address = range.address,
                           .bytes = range.size,
                           .number = Overwrites::of(buffer.device).number(buffer, command),
                           .cause = kByWrite,
                           .isStructure = isTopLevel ? 2U : 1U});
}

void noteBuild(const CommandBuffer& buffer, const StructureRange& used) {
  if (used.role == StructureRange::kDestination) noteStructure(buffer, used.command, used.range, used.isTopLevel);
  if (used.role != StructureRange::kScratch || !buffer.device.buffers.mayHoldObjects(used.range.address)) return;
  Overwrites::add(buffer, {.address = used.range.address,
                           .bytes = used.range.size,
                           .number = Overwrites::of(buffer.device).number(buffer, "the scratch memory of KHR build"),
                           .cause = kByWrite});
}

constexpr auto kCopyStructure = [](CommandBuffer& buffer, const VkCopyAccelerationStructureInfoKHR* info) {
  noteStructure(buffer, "vkCmdCopyAccelerationStructureKHR", buffer.device.buffers.rangeOf(info->dst));
};

constexpr auto kDeserialize = [](CommandBuffer& buffer, const VkCopyMemoryToAccelerationStructureInfoKHR* info) {
  noteStructure(buffer, "vkCmdCopyMemoryToAccelerationStructureKHR", buffer.device.buffers.rangeOf(info->dst));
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
  device.require<MemoryCommands>().builds.subscribe(noteBuild);
  intercept({
      CLASP_NOTE(CmdCopyAccelerationStructureKHR, kCopyStructure),
      CLASP_NOTE(CmdCopyMemoryToAccelerationStructureKHR, kDeserialize),
      CLASP_HOOK(BuildAccelerationStructuresKHR),
      CLASP_HOOK_AS(CopyAccelerationStructureKHR, copyOnHost<&DeviceDispatch::CopyAccelerationStructureKHR>),
      CLASP_HOOK_AS(CopyMemoryToAccelerationStructureKHR,
                    copyOnHost<&DeviceDispatch::CopyMemoryToAccelerationStructureKHR>),
  });
}

}  // namespace clasp::validation
