// The partitioned extension's two commands.
#include "base/os/os.h"
#include "simulator/partitioned/descriptors.h"
#include "simulator/partitioned/sizes.h"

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

VKAPI_ATTR void VKAPI_CALL CmdBuildPartitionedAccelerationStructuresNV(
    VkCommandBuffer /*handle*/, const VkBuildPartitionedAccelerationStructureInfoNV* /*info*/) {}

PartitionedCommands::PartitionedCommands(SimulatedDevice& host) : Feature(host) {
  intercept({CLASP_PROVIDE(GetPartitionedAccelerationStructuresBuildSizesNV),
             CLASP_PROVIDE(CmdBuildPartitionedAccelerationStructuresNV)});
}

}  // namespace

void startPartitioned(SimulatedDevice& device) {
  if (!device.enabled.partitioned) return;
  device.require<PartitionedCommands>();
  translateDescriptors(device);
}

}  // namespace clasp::simulator
