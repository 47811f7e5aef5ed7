// Lets TLAS builds name simulated BLAS that are not traced, by giving the driver a copy of the instances without them.
#include "spirv/simulator/top_level.h"

#include "gpu/injected_memory.h"
#include "simulator/objects/jobs.h"
#include "vk/top_level_builds.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

using BuildInfo = VkAccelerationStructureBuildGeometryInfoKHR;
using BuildRange = VkAccelerationStructureBuildRangeInfoKHR;

/// The variants of instances.comp.
enum InstancesStep : uint8_t { kCopy, kCopyFromPointers, kFillGaps };

struct TopLevelBuilds : Feature<TopLevelBuilds, SimulatedDevice> {
  explicit TopLevelBuilds(SimulatedDevice& host);
};

/// Conditional rendering that cannot be paused may skip the copy. The driver must then find no instances, not junk.
void clear(CommandBuffer& buffer, const GpuBlock& copies) {
  constexpr Scope kTransfer = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
  const Injection injection(buffer);
  injection.barrier(kBuildAccess | kPassAccess, kTransfer);
  buffer.device.vk.CmdFillBuffer(buffer.handle, copies.buffer(), 0, VK_WHOLE_SIZE, 0);
  injection.barrier(kTransfer, kBuildAccess | kPassAccess);
}

void copyInstances(CommandBuffer& buffer, const VkAccelerationStructureGeometryInstancesDataKHR& instances,
                   const BuildRange& range, VkDeviceAddress copies) {
  const bool pointers = instances.arrayOfPointers != VK_FALSE;
  Job job = {};
  job.mode = kCopyInstances;
  job.maxCount = range.primitiveCount;
  job.given[kRecordArray] = instances.data.deviceAddress + range.primitiveOffset;
  job.recordStride = job.recordBytes = pointers ? sizeof(VkDeviceAddress) : kInstanceBytes;
  job.instanceCopies = copies;
  JobRecorder passes(buffer, job);
  passes.add({kInstancesShader, pointers ? kCopyFromPointers : kCopy}, job.maxCount);
  passes.add({kInstancesShader, kFillGaps}, job.maxCount);
  passes.record();
}

void buildFromCopies(CommandBuffer& buffer, std::span<const BuildInfo> originals,
                     const BuildRange* const* originalRanges, VkDeviceSize bytes) {
  const bool maySkip = buffer.state.predication == Predication::kUnpausable;
  const GpuBlock& copies =
      buffer.part<InjectedMemory>().scratch(maySkip ? std::max(bytes, 2 * GpuMemory::kLargestPiece) : bytes);
  if (maySkip) clear(buffer, copies);

  std::vector<BuildInfo> infos(originals.begin(), originals.end());
  std::vector<const BuildRange*> rangePointers(originalRanges, originalRanges + infos.size());
  std::vector<VkAccelerationStructureGeometryKHR> geometries(infos.size());
  std::vector<BuildRange> ranges(infos.size());
  VkDeviceAddress next = copies.address();
  for (size_t i = 0; i < infos.size(); ++i) {
    const VkAccelerationStructureGeometryKHR* original = plainInstancesOf(infos[i]);
    if (original == nullptr || originalRanges[i]->primitiveCount == 0) continue;
    copyInstances(buffer, original->geometry.instances, *originalRanges[i], next);
    geometries[i] = *original;
    geometries[i].geometry.instances.arrayOfPointers = VK_FALSE;
    geometries[i].geometry.instances.data.deviceAddress = next;
    ranges[i].primitiveCount = originalRanges[i]->primitiveCount;
    rangePointers[i] = &ranges[i];
    infos[i].pGeometries = &geometries[i];
    infos[i].ppGeometries = nullptr;
    next += ranges[i].primitiveCount * VkDeviceSize{kInstanceBytes};
  }
  TopLevelBuilds::of(buffer.device)
      .next.CmdBuildAccelerationStructuresKHR(buffer.handle, static_cast<uint32_t>(infos.size()), infos.data(),
                                              rangePointers.data());
}

VKAPI_ATTR void VKAPI_CALL CmdBuildAccelerationStructuresKHR(VkCommandBuffer handle, uint32_t count,
                                                             const BuildInfo* infos, const BuildRange* const* ranges) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  VkDeviceSize bytes = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (plainInstancesOf(infos[i]) != nullptr) bytes += ranges[i]->primitiveCount * VkDeviceSize{kInstanceBytes};
  }
  if (bytes == 0 || buffer == nullptr || !buffer->acceptsDispatches()) {
    TopLevelBuilds::of(handle).next.CmdBuildAccelerationStructuresKHR(handle, count, infos, ranges);
  } else if (!attempt([&] { buildFromCopies(*buffer, {infos, count}, ranges, bytes); })) {
    buffer->state.outOfMemory = true;
  }
}

TopLevelBuilds::TopLevelBuilds(SimulatedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(CmdBuildAccelerationStructuresKHR)});
}

}  // namespace

void startTopLevel(SimulatedDevice& device) {
  if (device.gpu != nullptr) device.require<TopLevelBuilds>();
}

}  // namespace clasp::simulator
