// The extension's two commands.
#include <algorithm>

#include "validation/features/cluster/build_checks.h"
#include "validation/features/cluster/dump/dumps.h"
#include "validation/features/cluster/pointer_rules.h"
#include "validation/features/cluster/query_rules.h"
#include "validation/features/cluster/size_cache.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

using SizesInfo = VkAccelerationStructureBuildSizesInfoKHR;
constexpr const char* kQueryName = "vkGetClusterAccelerationStructureBuildSizesNV";
constexpr const char* kWithheld = "The call was not forwarded to the driver.";
constexpr const char* kWithheldAndZeroed =
    "The call was not forwarded to the driver, and its output sizes were zeroed.";

struct ClusterCommands : Feature<ClusterCommands, ValidatedDevice> {
  explicit ClusterCommands(ValidatedDevice& host);

  std::atomic<uint32_t> largestQuery{0};
};

/// A dead handle belongs to no instance, so each one that uses the extension hears of it.
[[gnu::cold]] void reportDeadHandle(uint32_t fault, const void* handle, const char* command, const char* consequence) {
  attempt([&] {
    std::vector<Reporter*> told;
    Device::forEach([&](Device& device) {
      auto* validated = dynamic_cast<ValidatedDevice*>(&device);
      if (validated != nullptr && !std::ranges::contains(told, &validated->reporter))
        told.push_back(&validated->reporter);
    });
    const Finding finding = {fault, {handleBits(handle)}};
    for (Reporter* reporter : told) reporter->report({&finding, 1}, {.command = command, .consequence = consequence});
  });
}

void zeroSizes(SizesInfo* sizes) {
  if (os::canWrite(sizes)) sizes->accelerationStructureSize = sizes->updateScratchSize = sizes->buildScratchSize = 0;
}

[[gnu::cold]] bool reportQuery(ValidatedDevice& device, const Findings& findings, const SizesInfo* sizes) {
  return device.report(findings, [&] {
    Site site = device.siteOf(kQueryName);
    site.inputPath = "pInfo->";
    if (findings.withheld()) site.consequence = os::canWrite(sizes) ? kWithheldAndZeroed : kWithheld;
    return site;
  });
}

void noteQuery(ClusterCommands& self, uint32_t count) {
  uint32_t largest = self.largestQuery.load(std::memory_order_relaxed);
  while (count > largest && !self.largestQuery.compare_exchange_weak(largest, count)) continue;
}

VKAPI_ATTR void VKAPI_CALL GetClusterAccelerationStructureBuildSizesNV(VkDevice handle, const InputInfo* input,
                                                                       SizesInfo* sizes) {
  Device* found = Device::find(handleBits(handle));
  if (found == nullptr || found->handle != handle || !found->usesClusters) [[unlikely]] {
    reportDeadHandle(kFaultQueryDevice, handle, kQueryName, kWithheldAndZeroed);
    return zeroSizes(sizes);
  }
  auto& device = static_cast<ValidatedDevice&>(*found);
  Findings findings;
  checkSizeQuery(input, sizes, device.facts, findings);
  device.tallies.add(&Tally::queries);
  if (findings.count() != 0 && reportQuery(device, findings, sizes)) return zeroSizes(sizes);
  auto& self = ClusterCommands::of(device);
  noteQuery(self, input->maxAccelerationStructureCount);
  self.next.GetClusterAccelerationStructureBuildSizesNV(handle, input, sizes);
}

/// The handle is dead, unless the layer once ran out of memory and has been missing command buffers since.
[[gnu::cold]] void buildInUnknownBuffer(VkCommandBuffer handle, const CommandsInfo* info) {
  bool anyMissing = false;
  Device::forEach([&](Device& live) {
    anyMissing = anyMissing || (live.usesClusters && !static_cast<TrackedDevice&>(live).commandPools.isComplete());
  });
  const bool readable = anyMissing && os::canRead(reinterpret_cast<const uintptr_t*>(handle));
  auto* device = dynamic_cast<ValidatedDevice*>(readable ? Device::find(dispatchKey(handle)) : nullptr);
  if (device == nullptr || device->commandPools.isComplete()) {
    return reportDeadHandle(kFaultBuildHandle, handle, kBuildName, kWithheld);
  }
  device->noteGap(kGapFailure, kBuildName);
  if (device->checks != nullptr) Ledger::of(*device).doubts.openForever();
  ClusterCommands::of(*device).next.CmdBuildClusterAccelerationStructureIndirectNV(handle, info);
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
  checkCommandBuffer(buffer, device.facts, findings);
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
  verdict.findings = static_cast<uint32_t>(findings.count());
  for (const Finding& finding : findings.list()) {
    if (verdict.fatal != nullptr || finding.maybeNewer || !device.reporter.isFatal(finding.fault, false)) continue;
    verdict.fatal = faultInfo(finding.fault).rule.id;
  }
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
    return buildInUnknownBuffer(handle, info);
  }
  ValidatedDevice& device = ValidatedDevice::of(*buffer);
  const JudgedBuild judged = judgeBuild(*buffer, info);
  const bool drops = judged.verdict.fatal != nullptr && device.checks != nullptr && device.settings.dropInvalidBuilds;
  device.tallies.add(&Tally::buildsRecorded);
  const bool skips = device.report(judged.findings, [&] {
    Site site = device.siteOf(kBuildName, *buffer, buffer->labels.mark());
    site.consequence = judged.findings.withheld() ? kWithheld : drops ? "The build was dropped." : nullptr;
    return site;
  });
  if (!skips) forwardBuild(*buffer, info, judged, drops);
}

ClusterCommands::ClusterCommands(ValidatedDevice& host) : Feature(host) {
  device.commandPools.addPart<SizeCache>();
  intercept({CLASP_HOOK(GetClusterAccelerationStructureBuildSizesNV),
             CLASP_HOOK(CmdBuildClusterAccelerationStructureIndirectNV)});
}

}  // namespace

void startCluster(ValidatedDevice& device) {
  device.require<ClusterCommands>();
  startDumps(device);
}

}  // namespace clasp::validation
