// The extension's two commands.
#include "validation/engine/pointer_rules.h"
#include "validation/features/cluster/build_checks.h"
#include "validation/features/cluster/query_rules.h"
#include "validation/features/cluster/size_cache.h"

namespace clasp::validation {
namespace {

constexpr const char* kQueryName = "vkGetClusterAccelerationStructureBuildSizesNV";
struct ClusterCommands : Feature<ClusterCommands, ValidatedDevice> {
  explicit ClusterCommands(ValidatedDevice& host);

  std::atomic<uint32_t> largestQuery{0};
};

VKAPI_ATTR void VKAPI_CALL GetClusterAccelerationStructureBuildSizesNV(VkDevice handle, const InputInfo* input,
                                                                       SizesInfo* sizes) {
  ValidatedDevice* found = deviceForQuery(handle, kFaultQueryDevice, kQueryName, sizes);
  if (found == nullptr) return;
  ValidatedDevice& device = *found;
  Findings findings;
  checkSizeQuery(input, sizes, device.facts, findings);
  device.tallies.add(&Tally::queries);
  if (findings.count() != 0 && reportQuery(device, kQueryName, findings, sizes)) return;
  auto& self = ClusterCommands::of(device);
  raiseTo(self.largestQuery, input->maxAccelerationStructureCount);
  self.next.GetClusterAccelerationStructureBuildSizesNV(handle, input, sizes);
}

/// The rules that need the command to be interpretable. Returns the operands that broke one.
uint32_t checkOperation(const CommandBuffer& buffer, const InputInfo& input, bool inputIsValid, Operation& operation,
                        Findings& findings) {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  // The program's own query may have had other counts or another mode, so the layer asks with this very input.
  if (inputIsValid && device.facts.featureEnabled) {
    buffer.part<SizeCache>().resolve(operation, input.flags, [&](SizesInfo* sizes) {
      device.vk.GetClusterAccelerationStructureBuildSizesNV(device.handle, &input, sizes);
    });
  }
  uint32_t blamed = 0;
  if (device.buffers.isComplete()) {
    blamed = checkOperands(operation, device.buffers.table(), findings);
    if ((blamed >> (kBlamedForUsage + kImplicitData) & 1) != 0) device.buffers.expectObjectsAnywhere();
  } else if (device.checks == nullptr && !device.standingGap) {
    device.noteGap(device.hasAddresses ? kGapFailure : kGapUnsupported, kBuildName);
  }
  checkPreparation(operation, ClusterCommands::of(device).largestQuery.load(std::memory_order_relaxed), findings);
  return blamed;
}

struct JudgedBuild {
  Findings findings;
  /// Empty if the command cannot be interpreted.
  std::optional<Operation> operation;
  HostVerdict verdict;
};

JudgedBuild judgeBuild(const CommandBuffer& buffer, const CommandsInfo* info) {
  const ValidatedDevice& device = ValidatedDevice::of(buffer);
  JudgedBuild judged;
  auto& [findings, operation, verdict] = judged;
  if (!device.facts.featureEnabled) findings.add(kFaultBuildFeature);
  checkCommandBuffer(buffer,
                     {kFaultQueueFamily, kFaultNotRecording, kFaultInRenderPass, kFaultSuspended, kFaultInVideoCoding},
                     findings);
  if (checkPointer(kFaultBuildInfo, info, findings)) {
    checkCommandsHeader(*info, device.facts, findings);
    const size_t beforeInput = findings.count();
    if (checkInput(info->input, device.facts, findings)) {
      operation.emplace(decodeOperation(*info, device.facts));
      verdict.blamedOperands =
          checkOperation(buffer, info->input, findings.count() == beforeInput, *operation, findings);
      checkInputChoices(info->input, device.facts, findings);
    }
  }
  // A bound pipeline has no bearing on whether the build is safe.
  verdict = verdictOf(device, findings, verdict.blamedOperands);
  checkBoundPipeline(buffer.state.rayTracingPipeline, device.pipelines, findings);
  return judged;
}

/// Passes the build on, with the device's checks around it wherever they can go.
void forwardBuild(CommandBuffer& buffer, const CommandsInfo* info, const JudgedBuild& judged, bool drops) {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  const auto next = ClusterCommands::of(device).next.CmdBuildClusterAccelerationStructureIndirectNV;
  if (device.standingGap) device.noteGap(*device.standingGap, kBuildName);
  if (device.checks != nullptr) {
    if (!judged.operation || !(buffer.acceptsDispatches() || buffer.isProtected)) {
      device.noteGap(kGapUninterpreted, kBuildName);
    } else if (recordCheckedBuild(buffer, *info, *judged.operation, judged.verdict, next)) {
      return;
    }
    if (!drops) noteUnseenBuild(buffer, judged.operation ? &*judged.operation : nullptr);
  }
  if (!drops) next(buffer.handle, info);
}

VKAPI_ATTR void VKAPI_CALL CmdBuildClusterAccelerationStructureIndirectNV(VkCommandBuffer handle,
                                                                          const CommandsInfo* info) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) [[unlikely]] {
    const ValidatedDevice* untracked = deviceOfUnknownBuffer(handle, kFaultBuildHandle, kBuildName);
    if (untracked != nullptr)
      ClusterCommands::of(*untracked).next.CmdBuildClusterAccelerationStructureIndirectNV(handle, info);
    return;
  }
  const ValidatedDevice& device = ValidatedDevice::of(*buffer);
  const JudgedBuild judged = judgeBuild(*buffer, info);
  const bool drops = dropsOnHost(device, judged.verdict);
  const bool skips = reportBuild(*buffer, kBuildName, "pCommandInfos->input.", judged.findings, drops);
  if (!skips) forwardBuild(*buffer, info, judged, drops);
}

ClusterCommands::ClusterCommands(ValidatedDevice& host) : Feature(host) {
  device.commandPools.addPart<SizeCache>();
  intercept({CLASP_HOOK(GetClusterAccelerationStructureBuildSizesNV),
             CLASP_HOOK(CmdBuildClusterAccelerationStructureIndirectNV)});
}

}  // namespace

void startCluster(ValidatedDevice& device) { device.require<ClusterCommands>(); }

}  // namespace clasp::validation
