#include "validation/features/partitioned/descriptors.h"

#include "validation/engine/pointer_rules.h"
#include "validation/features/partitioned/records.h"

namespace clasp::validation {
namespace {

struct PartitionedDescriptors : Feature<PartitionedDescriptors, ValidatedDevice> {
  explicit PartitionedDescriptors(ValidatedDevice& host);
};

/// A descriptor may be written before the first build executes, so only the memory is judged.
void checkPlace(ValidatedDevice& device, uint32_t subject, uint32_t index, VkDeviceAddress address, VkDeviceSize bytes,
                uint32_t invalidFault, uint32_t shortFault, Findings& findings) {
  if (!device.buffers.isComplete()) return;
  const RangeMatch match = AddressTable::Reader(device.buffers.table())
                               .findRange(address, bytes, kRangeBuffer, kUsageObjectStorage, kAnyTime);
  const uint32_t fit = lacksUsage(match, kUsageObjectStorage) ? kFitWrongUsage : match.fit;
  if (fit >= kFitUndecided) return;
  findings.add(fit == kFitTooShort ? shortFault : invalidFault, packSubject(subject, index, fit, kUsageObjectStorage),
               address, bytes, match.room);
}

/// True if the call must be skipped.
bool checkWrites(ValidatedDevice& device, const char* command, const VkWriteDescriptorSet* writes, uint32_t count) {
  Findings findings;
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) {
    const auto* partitioned = findInChain<VkWriteDescriptorSetPartitionedAccelerationStructureNV>(
        write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV);
    if (partitioned == nullptr) continue;
    const uint32_t given = partitioned->accelerationStructureCount;
    const auto which = static_cast<uint64_t>(&write - writes);
    if (given == 0 || given != write.descriptorCount) {
      findings.add(given == 0 ? kFaultDescriptorsEmpty : kFaultDescriptorCount, which, given, write.descriptorCount);
    }
    for (uint32_t i = 0; i < std::min(given, write.descriptorCount); ++i) {
      if (!checkPointer(kFaultDescriptorsPointer, partitioned->pAccelerationStructures + i, findings)) break;
      const VkDeviceAddress address = partitioned->pAccelerationStructures[i];
      if (address == 0 && device.facts.hasNullDescriptor) continue;
      checkPlace(device, kDescriptorAddress, i, address, 1, kFaultDescriptorInvalid, kFaultDescriptorInvalid, findings);
      if (address % kStructureAlignment != 0)
        findings.add(kFaultDescriptorAlignment, packSubject(kDescriptorAddress, i, 0, 0), address);
    }
  }
  return device.report(findings, [&] { return device.siteOf(command); });
}

VKAPI_ATTR void VKAPI_CALL UpdateDescriptorSets(VkDevice handle, uint32_t count, const VkWriteDescriptorSet* writes,
                                                uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  auto& self = PartitionedDescriptors::of(handle);
  if (checkWrites(self.device, "vkUpdateDescriptorSets", writes, count)) return;
  self.next.UpdateDescriptorSets(handle, count, writes, copyCount, copies);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipelineLayout layout, uint32_t set, uint32_t count,
                                                const VkWriteDescriptorSet* writes) {
  auto& self = PartitionedDescriptors::of(handle);
  if (checkWrites(self.device, "vkCmdPushDescriptorSet", writes, count)) return;
  self.next.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL CmdPushDescriptorSet2(VkCommandBuffer handle, const VkPushDescriptorSetInfo* info) {
  auto& self = PartitionedDescriptors::of(handle);
  if (checkWrites(self.device, "vkCmdPushDescriptorSet2", info->pDescriptorWrites, info->descriptorWriteCount)) return;
  self.next.CmdPushDescriptorSet2(handle, info);
}

#ifdef VK_EXT_descriptor_heap
VKAPI_ATTR VkResult VKAPI_CALL WriteResourceDescriptorsEXT(VkDevice handle, uint32_t count,
                                                           const VkResourceDescriptorInfoEXT* resources,
                                                           const VkHostAddressRangeEXT* descriptors) {
  auto& self = PartitionedDescriptors::of(handle);
  ValidatedDevice& device = self.device;
  Findings findings;
  for (uint32_t i = 0; i < count; ++i) {
    if (resources[i].type != VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV) continue;
    const VkDeviceAddressRangeEXT* range = resources[i].data.pAddressRange;
    if (range == nullptr && !device.facts.hasNullDescriptor) findings.add(kFaultHeapNull, i);
    if (range == nullptr) continue;
    if ((range->address | range->size) % kStructureAlignment != 0)
      findings.add(kFaultHeapAlignment, i, range->address, range->size);
    checkPlace(device, kHeapAddress, i, range->address, std::max<VkDeviceSize>(range->size, 1), kFaultHeapInvalid,
               kFaultHeapRoom, findings);
  }
  if (device.report(findings, [&] { return device.siteOf("vkWriteResourceDescriptorsEXT"); }))
    return VK_ERROR_VALIDATION_FAILED_EXT;
  return self.next.WriteResourceDescriptorsEXT(handle, count, resources, descriptors);
}
#endif

PartitionedDescriptors::PartitionedDescriptors(ValidatedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(UpdateDescriptorSets), CLASP_HOOK(CmdPushDescriptorSet), CLASP_HOOK(CmdPushDescriptorSet2)});
#ifdef VK_EXT_descriptor_heap
  intercept({CLASP_HOOK(WriteResourceDescriptorsEXT)});
#endif
}

}  // namespace

void checkPartitionedDescriptors(ValidatedDevice& device) { device.require<PartitionedDescriptors>(); }

}  // namespace clasp::validation
