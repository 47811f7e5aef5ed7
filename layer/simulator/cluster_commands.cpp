// The extension's two commands.
#include "base/os/os.h"
#include "simulator/passes.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

VKAPI_ATTR void VKAPI_CALL
GetClusterAccelerationStructureBuildSizesNV(VkDevice handle, const VkClusterAccelerationStructureInputInfoNV* input,
                                            VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  if (!os::canRead(input) || !os::canWrite(sizes)) return;
  const Job job = planJob(*input, SimulatedDevice::of(handle).limits).value_or(Job{});
  // NVIDIA's driver returns a move's scratch size as that of an update.
  const bool isMove = bitsOf(input->opType) == kMove;
  sizes->accelerationStructureSize = job.resultBytes;
  sizes->buildScratchSize = isMove ? 0 : job.scratchBytes;
  sizes->updateScratchSize = isMove ? job.scratchBytes : 0;
}

void setAddresses(Job& job, const VkClusterAccelerationStructureCommandsInfoNV& info) {
  job.given[kImplicitData] = job.mode == kImplicit ? info.dstImplicitData : 0;
  job.given[kScratchData] = job.scratchBytes != 0 ? info.scratchData : 0;
  job.given[kAddressArray] = job.mode != kComputeSizes ? info.dstAddressesArray.deviceAddress : 0;
  job.given[kSizeArray] = info.dstSizesArray.deviceAddress;
  job.given[kRecordArray] = info.srcInfosArray.deviceAddress;
  job.given[kCountWord] = info.srcInfosCount;
  job.addressStride = info.dstAddressesArray.stride;
  job.sizeStride = info.dstSizesArray.stride;
  job.recordStride = info.srcInfosArray.stride != 0 ? info.srcInfosArray.stride : job.recordBytes;
  job.indirect = info.addressResolutionFlags;
}

VKAPI_ATTR void VKAPI_CALL CmdBuildClusterAccelerationStructureIndirectNV(
    VkCommandBuffer handle, const VkClusterAccelerationStructureCommandsInfoNV* info) {
  SimulatedCommandBuffer* buffer = SimulatedCommandBuffer::find(handle);
  if (buffer == nullptr || !buffer->acceptsDispatches() || buffer->losesDevice || !os::canRead(info)) return;
  auto& device = static_cast<SimulatedDevice&>(buffer->device);
  std::optional<Job> job = planJob(info->input, device.limits);
  if (!job) return;
  setAddresses(*job, *info);
  const uint32_t fatalBuild = device.settings.loseDeviceAtBuild;
  buffer->losesDevice = fatalBuild != 0 && ++device.buildsRecorded == fatalBuild;
  job->losesDevice = buffer->losesDevice ? 1 : 0;

  const uint32_t op = info->input.opType;
  std::array<Step, 4> steps{};
  size_t count = 0;
  if (job->mode != kExplicit || op == kMove) steps[count++] = {measurePass(op), job->maxCount};
  if (job->mode == kImplicit) {
    steps[count++] = {packPass(false), job->maxCount / kBlockRecords + 1};
    steps[count++] = {packPass(true), 1};
  }
  if (job->mode != kComputeSizes) steps[count++] = {writePass(op), job->maxCount};
  if (!attempt([&] { recordJob(*buffer, *job, {steps.data(), count}); })) buffer->state.outOfMemory = true;
}

}  // namespace

HookTable clusterHooks() {
  static const Hook hooks[] = {
      CLASP_PROVIDE(GetClusterAccelerationStructureBuildSizesNV),
      CLASP_PROVIDE(CmdBuildClusterAccelerationStructureIndirectNV),
  };
  return hooks;
}

}  // namespace clasp::simulator
