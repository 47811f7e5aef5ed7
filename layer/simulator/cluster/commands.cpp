// The extension's two commands.
#include "base/os/os.h"
#include "simulator/cluster/sizes.h"
#include "simulator/objects/jobs.h"
#include "spirv/simulator/cluster.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

struct ClusterCommands : Feature<ClusterCommands, SimulatedDevice> {
  explicit ClusterCommands(SimulatedDevice& host);
};

VKAPI_ATTR void VKAPI_CALL
GetClusterAccelerationStructureBuildSizesNV(VkDevice handle, const VkClusterAccelerationStructureInputInfoNV* input,
                                            VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  if (!os::canRead(input) || !os::canWrite(sizes)) return;
  const Job job = planJob(*input, ClusterCommands::of(handle).device.limits).value_or(Job{});
  // NVIDIA's driver returns a move's scratch size as that of an update.
  const bool isMove = bitsOf(input->opType) == kOpMove;
  sizes->accelerationStructureSize = job.resultBytes;
  sizes->buildScratchSize = isMove ? 0 : job.scratchBytes;
  sizes->updateScratchSize = isMove ? job.scratchBytes : 0;
}

void setAddresses(Job& job, const VkClusterAccelerationStructureCommandsInfoNV& info) {
  job.given[kImplicitData] = job.mode == kModeImplicit ? info.dstImplicitData : 0;
  job.given[kScratchData] = job.scratchBytes != 0 ? info.scratchData : 0;
  job.given[kAddressArray] = job.mode != kModeSizes ? info.dstAddressesArray.deviceAddress : 0;
  job.given[kSizeArray] = info.dstSizesArray.deviceAddress;
  job.given[kRecordArray] = info.srcInfosArray.deviceAddress;
  job.given[kCountWord] = info.srcInfosCount;
  job.addressStride = info.dstAddressesArray.stride;
  job.sizeStride = info.dstSizesArray.stride;
  job.recordStride = info.srcInfosArray.stride != 0 ? info.srcInfosArray.stride : job.recordBytes;
  job.indirect = info.addressResolutionFlags;
}

void recordBuild(CommandBuffer& buffer, uint32_t op, const Job& job) {
  JobRecorder passes(buffer, job);
  if (job.mode != kModeExplicit || op == kOpMove) passes.add({kMeasureShader, op}, job.maxCount);
  if (job.mode == kModeImplicit) {
    passes.add({kPackShader, 0}, job.maxCount / kBlockRecords + 1);
    passes.add({kPackShader, 1}, 1);
  }
  if (job.mode != kModeSizes) passes.add({kWriteShader, op}, job.maxCount);
  passes.record();
}

VKAPI_ATTR void VKAPI_CALL CmdBuildClusterAccelerationStructureIndirectNV(
    VkCommandBuffer handle, const VkClusterAccelerationStructureCommandsInfoNV* info) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr || !buffer->acceptsDispatches() || !os::canRead(info)) return;
  auto& device = static_cast<SimulatedDevice&>(buffer->device);
  std::optional<Job> job = planJob(info->input, device.limits);
  if (!job) return;
  setAddresses(*job, *info);
  device.recordingBuild(*buffer, *job);
  if (!attempt([&] { recordBuild(*buffer, info->input.opType, *job); })) buffer->state.outOfMemory = true;
}

ClusterCommands::ClusterCommands(SimulatedDevice& host) : Feature(host) {
  intercept({CLASP_PROVIDE(GetClusterAccelerationStructureBuildSizesNV),
             CLASP_PROVIDE(CmdBuildClusterAccelerationStructureIndirectNV)});
}

}  // namespace

void startCluster(SimulatedDevice& device) {
  if (device.enabled.clusters) device.require<ClusterCommands>();
}

}  // namespace clasp::simulator
