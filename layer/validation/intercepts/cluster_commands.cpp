// The extension's two commands.
#include <algorithm>

#include "validation/intercepts/intercepts.h"
#include "validation/rules/pipeline_rules.h"
#include "validation/rules/pointer_rules.h"
#include "validation/rules/query_rules.h"
#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

using SizesInfo = VkAccelerationStructureBuildSizesInfoKHR;
constexpr const char* kQueryName = "vkGetClusterAccelerationStructureBuildSizesNV";
constexpr const char* kBuildName = "vkCmdBuildClusterAccelerationStructureIndirectNV";
constexpr const char* kWithheld = "The call was not forwarded to the driver.";
constexpr const char* kWithheldAndZeroed =
    "The call was not forwarded to the driver, and its output sizes were zeroed.";

/// A dead handle belongs to no instance, so each one that uses the extension hears of it.
[[gnu::cold]] void reportDeadHandle(uint32_t fault, const void* handle, const char* command, const char* consequence) {
  attempt([&] {
    std::vector<Reporter*> told;
    Device::forEach([&](Device& device) {
      auto* validated = dynamic_cast<ValidatedDevice*>(&device);
      if (validated == nullptr || std::count(told.begin(), told.end(), &validated->reporter) != 0) return;
      const Finding finding = {fault, {handleBits(handle)}};
      told.emplace_back(&validated->reporter)->report({&finding, 1}, {.command = command, .consequence = consequence});
    });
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

void noteQuery(ValidatedDevice& device, uint32_t count) {
  uint32_t largest = device.largestQuery.load(std::memory_order_relaxed);
  while (count > largest && !device.largestQuery.compare_exchange_weak(largest, count)) continue;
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
  noteQuery(device, input->maxAccelerationStructureCount);
  device.vk.GetClusterAccelerationStructureBuildSizesNV(handle, input, sizes);
}

/// The handle is dead, unless the layer once ran out of memory and has been missing command buffers since.
[[gnu::cold]] void buildInUnknownBuffer(VkCommandBuffer handle, const CommandsInfo* info) {
  bool anyMissing = false;
  Device::forEach([&](Device& live) {
    anyMissing = anyMissing || (live.usesClusters && !static_cast<ClusterDevice&>(live).commandPools.isComplete());
  });
  const bool readable = anyMissing && os::canRead(reinterpret_cast<const uintptr_t*>(handle));
  auto* device = dynamic_cast<ValidatedDevice*>(readable ? Device::find(dispatchKey(handle)) : nullptr);
  if (device == nullptr || device->commandPools.isComplete()) {
    return reportDeadHandle(kFaultBuildHandle, handle, kBuildName, kWithheld);
  }
  device->tallies.addGap(kGapFailure, 1, kBuildName);
  if (device->checks) device->checks->degradeLedger(kLedgerLost);
  device->vk.CmdBuildClusterAccelerationStructureIndirectNV(handle, info);
}

/// The rules that need the command to be interpretable. Returns the operands that broke one.
uint32_t checkOperation(ValidatedCommandBuffer& buffer, const InputInfo& input, bool inputIsValid, Operation& operation,
                        Findings& findings) {
  ValidatedDevice& device = buffer.validatedDevice();
  // The program's own query may have had other counts or another mode, so the layer asks with this very input.
  if (inputIsValid && device.facts.featureEnabled) {
    buffer.sizes.resolve(operation, input.flags, [&](SizesInfo* sizes) {
      device.vk.GetClusterAccelerationStructureBuildSizesNV(device.handle, &input, sizes);
    });
  }
  uint32_t blamed = 0;
  if (device.buffers.isComplete()) {
    blamed = checkOperands(operation, device.buffers.table(), findings);
  } else if (!device.checks && !device.standingGap) {
    device.tallies.addGap(device.hasAddresses ? kGapFailure : kGapUnsupported, 1, kBuildName);
  }
  checkPreparation(operation, device.largestQuery.load(std::memory_order_relaxed), findings);
  return blamed;
}

VKAPI_ATTR void VKAPI_CALL CmdBuildClusterAccelerationStructureIndirectNV(VkCommandBuffer handle,
                                                                          const CommandsInfo* info) {
  ValidatedCommandBuffer* buffer = ValidatedCommandBuffer::find(handle);
  if (buffer == nullptr) [[unlikely]] {
    return buildInUnknownBuffer(handle, info);
  }
  ValidatedDevice& device = buffer->validatedDevice();

  Findings findings;
  std::optional<Operation> operation;
  HostVerdict verdict;
  checkCommandBuffer(*buffer, device.facts, findings);
  if (checkPointer(kFaultBuildInfo, info, findings)) {
    checkCommandsHeader(*info, device.facts, findings);
    const size_t beforeInput = findings.count();
    if (checkInput(info->input, device.facts, findings)) {
      operation.emplace(decodeOperation(*info, device.facts));
      verdict.blamedOperands =
          checkOperation(*buffer, info->input, findings.count() == beforeInput, *operation, findings);
    }
  }
  // A bound pipeline has no bearing on whether the build is safe.
  if (findings.count() != 0) {
    verdict = {verdict.blamedOperands, static_cast<uint32_t>(findings.count()), findings.hasFatalErrors()};
  }
  checkBoundPipeline(buffer->state.rayTracingPipeline, device.pipelines, findings);

  const bool drops = verdict.fatal && device.checks && device.settings.dropInvalidBuilds;
  device.tallies.add(&Tally::buildsRecorded);
  const bool skips = device.report(findings, [&] {
    Site site = device.siteOf(kBuildName, *buffer, buffer->labels.mark());
    site.consequence = findings.withheld() ? kWithheld : drops ? "The build was dropped." : nullptr;
    return site;
  });
  if (skips) return;

  if (device.standingGap) device.tallies.addGap(*device.standingGap, 1, kBuildName);
  if (device.checks) {
    const bool checkable = operation && (buffer->acceptsDispatches() || buffer->isProtected);
    if (checkable && device.checks->recordBuild(*buffer, *info, *operation, verdict)) return;
    if (!checkable) device.checks->degradeLedger(kLedgerIncomplete);
  }
  if (!drops) device.vk.CmdBuildClusterAccelerationStructureIndirectNV(handle, info);
}

}  // namespace

HookTable clusterHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(GetClusterAccelerationStructureBuildSizesNV),
      CLASP_HOOK(CmdBuildClusterAccelerationStructureIndirectNV),
  };
  return hooks;
}

}  // namespace clasp::validation
