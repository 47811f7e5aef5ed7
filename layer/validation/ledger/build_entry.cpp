#include "validation/ledger/build_entry.h"

#include <algorithm>

#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

constexpr const char* kWithheld = "The call was not forwarded to the driver.";
constexpr const char* kWithheldAndZeroed =
    "The call was not forwarded to the driver, and its output sizes were zeroed.";

/// A dead handle belongs to no instance, so each one that uses the extension hears of it.
void reportDeadHandle(uint32_t fault, const void* handle, const char* command, const char* consequence) {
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

}  // namespace

void rejectQueryDevice(VkDevice handle, uint32_t fault, const char* command, SizesInfo* sizes) {
  reportDeadHandle(fault, handle, command, kWithheldAndZeroed);
  zeroSizes(sizes);
}

bool reportQuery(ValidatedDevice& device, const char* command, const Findings& findings, SizesInfo* sizes) {
  const bool skips = device.report(findings, [&] {
    Site site = device.siteOf(command);
    site.inputPath = "pInfo->";
    if (findings.withheld()) site.consequence = os::canWrite(sizes) ? kWithheldAndZeroed : kWithheld;
    return site;
  });
  if (skips) zeroSizes(sizes);
  return skips;
}

ValidatedDevice* deviceOfUnknownBuffer(VkCommandBuffer handle, uint32_t fault, const char* command) {
  bool anyMissing = false;
  Device::forEach([&](Device& live) {
    anyMissing = anyMissing || (live.usesClusters && !static_cast<TrackedDevice&>(live).commandPools.isComplete());
  });
  const bool readable = anyMissing && os::canRead(reinterpret_cast<const uintptr_t*>(handle));
  auto* device = dynamic_cast<ValidatedDevice*>(readable ? Device::find(dispatchKey(handle)) : nullptr);
  if (device == nullptr || device->commandPools.isComplete()) {
    reportDeadHandle(fault, handle, command, kWithheld);
    return nullptr;
  }
  device->noteGap(kGapFailure, command);
  if (device->checks != nullptr) Ledger::of(*device).doubts.openForever();
  return device;
}

HostVerdict verdictOf(const ValidatedDevice& device, const Findings& findings, uint32_t blamedOperands) {
  HostVerdict verdict = {blamedOperands, static_cast<uint32_t>(findings.count())};
  for (const Finding& finding : findings.list()) {
    if (verdict.fatal != nullptr || finding.maybeNewer || !device.reporter.isFatal(finding.fault, false)) continue;
    verdict.fatal = faultInfo(finding.fault).rule.id;
  }
  return verdict;
}

bool reportBuild(const CommandBuffer& buffer, const char* command, const char* inputPath, const Findings& findings,
                 bool drops) {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  device.tallies.add(&Tally::buildsRecorded);
  return device.report(findings, [&] {
    Site site = device.siteOf(command, buffer, buffer.labels.mark());
    site.inputPath = inputPath;
    site.consequence = findings.withheld() ? kWithheld : drops ? "The build was dropped." : nullptr;
    return site;
  });
}

}  // namespace clasp::validation
