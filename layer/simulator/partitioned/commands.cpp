// The partitioned extension's two commands.
#include "base/os/os.h"
#include "simulator/partitioned/build.h"
#include "simulator/partitioned/descriptors.h"
#include "simulator/partitioned/places.h"
#include "simulator/partitioned/sizes.h"
#include "simulator/split/recording.h"

namespace clasp::simulator {
namespace {

struct PartitionedCommands : Feature<PartitionedCommands, SimulatedDevice> {
  explicit PartitionedCommands(SimulatedDevice& host);
};

VKAPI_ATTR void VKAPI_CALL GetPartitionedAccelerationStructuresBuildSizesNV(
    VkDevice handle, const VkPartitionedAccelerationStructureInstancesInputNV* input,
    VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  if (!os::canRead(input) || !os::canWrite(sizes)) return;
  const SimulatedDevice& device = PartitionedCommands::of(handle).device;
  sizes->accelerationStructureSize = partitionedBytes(device, input->instanceCount, input->partitionCount);
  sizes->buildScratchSize = partitionedScratchBytes(input->instanceCount, input->partitionCount);
  sizes->updateScratchSize = 0;
}

bool enablesTranslation(const void* chain) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  for (int length = 0; link != nullptr && os::canRead(link) && length < kLongestChain; link = link->pNext, ++length) {
    if (bitsOf(link->sType) != VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV) continue;
    const auto* flags = reinterpret_cast<const VkPartitionedAccelerationStructureFlagsNV*>(link);
    return os::canRead(flags) && flags->enablePartitionTranslation != VK_FALSE;
  }
  return false;
}

VKAPI_ATTR void VKAPI_CALL CmdBuildPartitionedAccelerationStructuresNV(
    VkCommandBuffer handle, const VkBuildPartitionedAccelerationStructureInfoNV* info) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr || !buffer->acceptsDispatches() || !os::canRead(info)) return;
  auto& device = static_cast<SimulatedDevice&>(buffer->device);
  if (!canSplit(*buffer)) {
    return device.sayOnce("a partitioned TLAS is not built under this kind of conditional rendering");
  }
  const PartitionedBuild build = {
      {info->input.instanceCount, info->input.partitionCount, enablesTranslation(info->input.pNext)},
      info->srcAccelerationStructureData,
      info->dstAccelerationStructureData,
      info->srcInfos,
      info->srcInfosCount};
  if (!attempt([&] { splitFor(*buffer, [&device, build](Lane& lane) { execute(device, lane, build); }); })) {
    buffer->state.outOfMemory = true;
  }
}

PartitionedCommands::PartitionedCommands(SimulatedDevice& host) : Feature(host) {
  intercept({CLASP_PROVIDE(GetPartitionedAccelerationStructuresBuildSizesNV),
             CLASP_PROVIDE(CmdBuildPartitionedAccelerationStructuresNV)});
}

}  // namespace

void startPartitioned(SimulatedDevice& device) {
  if (!device.enabled.partitioned) return;
  if (device.traces()) device.require<Places>();
  device.require<PartitionedCommands>();
  translateDescriptors(device);
}

}  // namespace clasp::simulator
