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

/// A few long lists of references would otherwise be copied by a few threads.
uint32_t lanesFor(uint32_t op, const Job& job) {
  constexpr uint32_t kMostThreads = 1U << 14;
  constexpr uint32_t kReferencesPerLane = 16;
  if (op != kOpBottomLevel || job.maxCount == 0) return 1;
  return std::max(std::min(job.maxPrimitives / kReferencesPerLane, kMostThreads / job.maxCount), 1U);
}

void recordBuild(CommandBuffer& buffer, uint32_t op, const Job& job) {
  JobRecorder passes(buffer, job);
  if (job.mode != kModeExplicit || op == kOpMove) passes.add({kMeasureShader, op}, job.maxCount);
  if (job.mode == kModeImplicit) {
    passes.add({kPackShader, 0}, job.maxCount / kBlockRecords + 1);
    passes.add({kPackShader, 1}, 1);
  }
  if (job.mode != kModeSizes) passes.add({kWriteShader, op}, uint64_t{job.maxCount} * job.lanes);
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
  const uint32_t op = bitsOf(info->input.opType);
  job->lanes = lanesFor(op, *job);
  job->keepsShapes = device.traces() ? 1 : 0;
  if (device.traces() && (op == kOpCluster || op == kOpInstantiate) && job->vertexFormat.components == 0) {
    device.sayOnce("rays miss clusters whose vertexFormat it cannot read");
  }
  device.recordingBuild(*buffer, *job);
  if (!attempt([&] { recordBuild(*buffer, op, *job); })) buffer->state.outOfMemory = true;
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
