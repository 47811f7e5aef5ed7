#include "validation/features/top_level/top_level_checks.h"

#include <format>

#include "spirv/validation/features/top_level.h"

namespace clasp::validation {
namespace {

/// For the references of the BLAS, whose number only the device knows.
constexpr uint64_t kLeastMemberThreads = 32768;

Demand demandOfTopLevel(ValidatedDevice& device, const CheckedCommand& command) {
  const auto arguments = command.argumentsAs<TopLevelArguments>();
  const uint64_t instances =
      arguments.isTrace != 0 ? TopLevelChecks::of(device).topLevels.instances() : arguments.count;
  const uint64_t units = Ledger::of(device).mostFacts();
  const uint64_t facts =
      arguments.isTrace != 0 ? 0 : instances * kUnitsPerInstance * sizeof(uint64_t) + Ledger::kLoneObjectBytes;
  return {(instances + units / kElementsPerItem + 1) * kItemBytes, facts, Ledger::ceilingFor(device.buffers.totals())};
}

void amendSite(Site& site, const CheckedCommand& command) {
  const auto arguments = command.argumentsAs<TopLevelArguments>();
  if (arguments.isTrace != 0) {
    site.recordPath = "the traced TLAS's instances";
    site.recordNoun = "TLAS";
  } else {
    site.recordPath = std::format("pInfos[{}].pGeometries[0].geometry.instances.data", arguments.infoIndex);
  }
}

constexpr CommandKind kTopLevelKind = {demandOfTopLevel, amendSite};

}  // namespace

TopLevelChecks::TopLevelChecks(ValidatedDevice& host) : Feature(host), topLevels(Ledger::of(host).topLevels) {
  device.objectDestroyed.subscribe([this](VkObjectType type, uint64_t object) {
    if (type == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR) topLevels.remove(object);
  });
  device.checks->mayOverlapTraces.subscribe([this](CommandBuffer& buffer, const CommandTraits& build) {
    if (topLevels.instances() == 0) return;
    record(buffer, build.name, kBuildAccess.stages, {.isTrace = 1, .suspect = build.number});
  });
  hookBuilds();
  hookTraces();
}

bool TopLevelChecks::record(CommandBuffer& buffer, const char* name, VkPipelineStageFlags stages,
                            TopLevelArguments arguments, VkAccelerationStructureKHR built) noexcept {
  CommandTraits command = {.name = name,
                           .kind = &kTopLevelKind,
                           .stages = stages,
                           .probesTraces = arguments.suspect != 0,
                           .kindRead = kKindBottomLevel};
  return device.checks->record(buffer, command, [&](Recorder& recorder) {
    arguments.table = topLevels.address();
    if (arguments.isTrace == 0) arguments.slot = topLevels.slotOf(handleBits(built), arguments.count);
    // A trace may be recorded before its TLAS.
    const uint64_t instances =
        arguments.isTrace != 0 ? std::max<uint64_t>(topLevels.instances(), 1024) : arguments.count;
    recorder.before.add(Ledger::beginPass(), 1);
    recorder.before.add({kInstancesShader}, instances);
    recorder.before.add({kMembersShader}, std::max(16 * instances, kLeastMemberThreads));
    recorder.commit(arguments);
    Injection(buffer).run(device.checks->startOf(stages), recorder.before, kAfterChecks | Scope{stages, 0});
  });
}

void startTopLevel(ValidatedDevice& device) {
  if (device.checks != nullptr) device.require<TopLevelChecks>();
}

}  // namespace clasp::validation
