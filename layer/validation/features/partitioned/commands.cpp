// The partitioned extension's two commands.
#include "validation/engine/pointer_rules.h"
#include "validation/features/partitioned/checks.h"
#include "validation/features/partitioned/descriptors.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

constexpr const char* kQueryName = "vkGetPartitionedAccelerationStructuresBuildSizesNV";

struct PartitionedCommands : Feature<PartitionedCommands, ValidatedDevice> {
  explicit PartitionedCommands(ValidatedDevice& host);

  /// As countsOf().
  std::array<std::atomic<uint32_t>, 4> largestQuery{};
};

VKAPI_ATTR void VKAPI_CALL GetPartitionedAccelerationStructuresBuildSizesNV(VkDevice handle,
                                                                            const PartitionedInput* input,
                                                                            SizesInfo* sizes) {
  ValidatedDevice* device = deviceForQuery(handle, kFaultPartitionedQueryDevice, kQueryName, sizes);
  if (device == nullptr) return;
  Findings findings;
  if (!device->facts.partitionsEnabled) findings.add(kFaultPartitionedQueryFeature);
  if (checkPointer(kFaultPartitionedQueryInfo, input, findings)) checkPartitionedInput(*input, device->facts, findings);
  checkSizesPointer(kFaultPartitionedQuerySizes, kFaultPartitionedQuerySizesType, sizes, findings);
  device->tallies.add(&Tally::queries);
  if (findings.count() != 0 && reportQuery(*device, kQueryName, findings, sizes)) return;
  auto& self = PartitionedCommands::of(*device);
  const auto counts = countsOf(*input);
  for (size_t i = 0; i < counts.size(); ++i) raiseTo(self.largestQuery.at(i), counts.at(i));
  self.next.GetPartitionedAccelerationStructuresBuildSizesNV(handle, input, sizes);
}

/// Empty if the command cannot be interpreted.
std::optional<PartitionedArguments> judgeBuild(const CommandBuffer& buffer, const PartitionedInfo* info,
                                               Findings& findings) {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  if (!device.facts.partitionsEnabled) findings.add(kFaultPartitionedBuildFeature);
  checkCommandBuffer(buffer,
                     {kFaultPartitionedQueueFamily, kFaultPartitionedNotRecording, kFaultPartitionedInRenderPass,
                      kFaultPartitionedSuspended, kFaultPartitionedInVideoCoding},
                     findings);
  if (!checkPointer(kFaultPartitionedBuildInfo, info, findings)) return std::nullopt;
  checkHeader(*info,
              {VK_STRUCTURE_TYPE_BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV, kFaultPartitionedInfoType,
               kFaultPartitionedInfoChain},
              device.facts, findings);
  // The program's own query may have had other counts, so the layer asks with this very input.
  SizesInfo sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  if (checkPartitionedInput(info->input, device.facts, findings) && device.facts.partitionsEnabled) {
    device.vk.GetPartitionedAccelerationStructuresBuildSizesNV(device.handle, &info->input, &sizes);
  }
  if (findings.withheld()) return std::nullopt;
  const bool hasTable = device.buffers.isComplete();
  if (!hasTable && device.checks == nullptr && !device.standingGap) {
    device.noteGap(device.hasAddresses ? kGapFailure : kGapUnsupported, kPartitionedBuildName);
  }
  const PartitionedArguments arguments =
      checkPartitionedMembers(*info, sizes, hasTable ? &device.buffers.table() : nullptr, findings);
  if (findings.count() != 0) return arguments;
  constexpr std::array kFaults = {kFaultSlotsNotQueried, kFaultPartitionSizeNotQueried, kFaultPartitionsNotQueried,
                                  kFaultGlobalSizeNotQueried};
  const auto counts = countsOf(info->input);
  for (size_t i = 0; i < counts.size(); ++i) {
    const uint32_t largest = PartitionedCommands::of(device).largestQuery.at(i).load(std::memory_order_relaxed);
    if (counts.at(i) > largest) findings.add(kFaults.at(i), counts.at(i), largest);
  }
  return arguments;
}

VKAPI_ATTR void VKAPI_CALL CmdBuildPartitionedAccelerationStructuresNV(VkCommandBuffer handle,
                                                                       const PartitionedInfo* info) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  ValidatedDevice* device = buffer != nullptr
                                ? &ValidatedDevice::of(*buffer)
                                : deviceOfUnknownBuffer(handle, kFaultPartitionedBuildHandle, kPartitionedBuildName);
  if (device == nullptr) return;
  const auto next = PartitionedCommands::of(*device).next.CmdBuildPartitionedAccelerationStructuresNV;
  if (buffer == nullptr) return next(handle, info);

  Findings findings;
  const std::optional<PartitionedArguments> arguments = judgeBuild(*buffer, info, findings);
  const HostVerdict verdict = verdictOf(*device, findings, 0);
  const bool drops = dropsOnHost(*device, verdict);
  if (reportBuild(*buffer, kPartitionedBuildName, "pBuildInfo->input.", findings, drops) || !arguments) return;
  if (device->standingGap) device->noteGap(*device->standingGap, kPartitionedBuildName);
  if (device->checks != nullptr) {
    if (!buffer->acceptsDispatches() && !buffer->isProtected) {
      device->noteGap(kGapUninterpreted, kPartitionedBuildName);
    } else if (recordPartitionedBuild(*buffer, *info, *arguments, verdict, next)) {
      return;
    }
    Ledger::noteUnseen(*buffer,
                       {info->dstAccelerationStructureData, std::max<uint64_t>(arguments->bytes[kDestinationData], 1)});
    Ledger::of(*device).topLevels.markUnknown(0);
  }
  if (!drops) next(handle, info);
}

PartitionedCommands::PartitionedCommands(ValidatedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(GetPartitionedAccelerationStructuresBuildSizesNV),
             CLASP_HOOK(CmdBuildPartitionedAccelerationStructuresNV)});
  if (device.checks == nullptr) return;
  device.buffers.addressesReleased.subscribe([this](const BufferExtent& extent, Release /*cause*/) {
    Ledger::of(device).topLevels.removePartitioned(extent.address, extent.size);
  });
}

}  // namespace

void startPartitioned(ValidatedDevice& device) {
  if (!device.facts.provides(VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME)) return;
  device.require<PartitionedCommands>();
  checkPartitionedDescriptors(device);
}

}  // namespace clasp::validation
