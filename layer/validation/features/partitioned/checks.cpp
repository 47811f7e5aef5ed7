#include "validation/features/partitioned/checks.h"

#include <format>

#include "spirv/validation/features/partitioned.h"
#include "validation/dump/dumps.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

uint64_t rowsOf(const PartitionedArguments& arguments) {
  return uint64_t{std::max(arguments.slots, arguments.partitions)} + 1;
}

Demand demandOfPartitioned(ValidatedDevice& device, const CheckedCommand& command) {
  const auto arguments = command.argumentsAs<PartitionedArguments>();
  const uint64_t size = arguments.bytes[kDestinationData];
  // A count that the destination cannot hold is the host's finding, and must not take memory too.
  const uint64_t rows = std::min(rowsOf(arguments), size / sizeof(uint64_t));
  const BufferTotals& totals = device.buffers.totals();
  const uint64_t references = device.facts.featureEnabled ? Ledger::of(device).mostFacts() : 0;
  const uint64_t items = references != 0 ? std::min(rows, references) + references / kElementsPerItem + 1 : 0;
  const uint64_t facts = rows * kRowBytes + size / 64 + 2 * Ledger::kLoneObjectBytes;
  // Twice, for programs that alternate between two destinations.
  return {items * kItemBytes, facts, Ledger::ceilingFor(totals) + 2 * facts};
}

void amendSite(Site& site, const CheckedCommand& /*command*/) {
  site.inputPath = "pBuildInfo->input.";
  site.recordPath = "argData";
}

std::string describePartitioned(ValidatedDevice& device, const CheckedCommand& command, bool withAddresses) {
  const auto arguments = command.argumentsAs<PartitionedArguments>();
  std::string text = std::format("{} slots, in {} partitions of up to {} and a global one of up to {}", arguments.slots,
                                 arguments.partitions, arguments.mostInPartition, arguments.mostInGlobal);
  for (uint32_t member = 0; member < kMemberCount && withAddresses; ++member) {
    const uint64_t address = arguments.address[member];
    if (address != 0)
      text += std::format("\n      {} {}", memberName(member), describeAddress(address, device.ownerOf(address, 0)));
  }
  return text;
}

void listMembers(const CheckedCommand& command, std::vector<Use>& uses) {
  const auto arguments = command.argumentsAs<PartitionedArguments>();
  for (uint32_t member = 0; member < kMemberCount; ++member) {
    const uint64_t bytes = arguments.bytes[member] * (member == kList ? kArgumentTypes * kListEntryBytes : 1);
    uses.push_back({arguments.address[member], bytes, member == kDestinationData || member == kOwnScratch});
  }
}

constexpr CommandKind kPartitionedKind = {demandOfPartitioned, amendSite,           describePartitioned, nullptr,
                                          listMembers,         dumpPartitionedBuild};

}  // namespace

const char* memberName(uint32_t member) {
  static constexpr std::array kNames = {"srcAccelerationStructureData", "dstAccelerationStructureData", "scratchData",
                                        "srcInfos", "srcInfosCount"};
  return kNames.at(member);
}

bool recordPartitionedBuild(CommandBuffer& buffer, const PartitionedInfo& info, PartitionedArguments arguments,
                            HostVerdict verdict, PFN_vkCmdBuildPartitionedAccelerationStructuresNV next) noexcept {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  CommandTraits command = {.name = kPartitionedBuildName,
                           .noun = "partitioned build",
                           .kind = &kPartitionedKind,
                           .stages = kBuildAccess.stages,
                           .hostFindings = verdict.findings,
                           .kindRead = kKindBottomLevel,
                           .buildsTopLevel = true};
  return device.checks->record(buffer, command, [&](Recorder& recorder) {
    TopLevels& topLevels = Ledger::of(device).topLevels;
    arguments.topLevels = topLevels.address();
    arguments.topLevelSlot =
        topLevels.slotOf(arguments.bytes[kDestinationData] != 0 ? arguments.address[kDestinationData] + 1 : 0, 1);
    arguments.fatalOnHost = verdict.fatal != nullptr ? 1 : 0;
    // Enough to fill any GPU. More would slow the usual build, which names few slots.
    constexpr uint64_t kMostThreads = 1 << 17;
    const uint64_t threads = std::min(rowsOf(arguments), kMostThreads);
    const uint64_t stripes =
        (arguments.bytes[kDestinationData] + arguments.bytes[kOwnScratch]) / kPartitionedStripeBytes;
    recorder.before.add({kPlanShader}, 1);
    recorder.before.add({kInheritShader}, std::min(std::max(threads, stripes), kMostThreads / 4));
    recorder.before.add({kSlotsShader, kRecordPass}, threads);
    recorder.before.add({kSlotsShader, kSurveyPass}, threads);
    recorder.before.add({kVerdictShader},
                        std::max<uint64_t>(arguments.partitions, device.facts.featureEnabled ? kMostThreads / 4 : 1));
    const Dumps* dumps = device.features.find<Dumps>();
    arguments.dumps = dumps != nullptr ? dumps->wants(buffer, recorder.command()) : 0;
    if (arguments.dumps != 0) {
      arguments.dumpArea = dumps->areaAddress();
      recorder.before.add({kDumpShader, kChoosePass}, 1);
      recorder.before.add({kDumpShader, kCopyPass}, threads);
    }
    recorder.after.add({kEndShader}, 1);
    recorder.commit(arguments);

    PartitionedInfo forwarded = info;
    if (device.settings.dropInvalidBuilds)
      forwarded.srcInfosCount = recorder.ownArgumentsAddress() + offsetof(PartitionedArguments, liveCount);
    const Injection injection(buffer);
    injection.run(device.checks->startOf(kBuildAccess.stages), recorder.before, kAfterChecks);
    if (!dropsOnHost(device, verdict)) next(buffer.handle, &forwarded);
    injection.run(kBuildWrites, recorder.after, kAfterChecks);
  });
}

}  // namespace clasp::validation
