#include "validation/device/device_checks.h"

#include <algorithm>
#include <bit>

#include "validation/device/ledger.h"
#include "validation/device/passes.h"
#include "validation/device/recorder.h"
#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

constexpr const char* kBuildCommand = "vkCmdBuildClusterAccelerationStructureIndirectNV";
/// Enough to go over the default ledger in some thirty builds.
constexpr uint64_t kLeastSweepThreads = 4096;

/// The end of a command's passes: the host may read their results, and the next command's passes reuse their scratch.
constexpr Scope kAfterChecks = kBuildAccess | kPassAccess | kHostReads;

Context describeDevice(const ValidatedDevice& device) {
  const auto& limits = device.facts.limits;
  // The ledger keeps an object's first 16 bytes as a fingerprint, so none can be smaller.
  const uint32_t granule =
      std::max(16U, std::min({device.facts.alignmentOf(kKindCluster), device.facts.alignmentOf(kKindTemplate),
                              device.facts.alignmentOf(kKindBottomLevel)}));
  return {
      .tableRoot = device.gpu->table.rootAddress(),
      .granuleShift = static_cast<uint32_t>(std::countr_zero(granule)),
      .dropsInvalidBuilds = device.settings.dropInvalidBuilds ? 1U : 0U,
      .maxTriangles = limits.maxTrianglesPerCluster,
      .maxVertices = limits.maxVerticesPerCluster,
      .maxGeometryIndex = limits.maxClusterGeometryIndex,
      .boundsAlignment = std::max(limits.clusterTemplateBoundsByteAlignment, 1U),
      .clusterAlignment = device.facts.alignmentOf(kKindCluster),
      .templateAlignment = device.facts.alignmentOf(kKindTemplate),
  };
}

GpuBlock uploadContext(ValidatedDevice& device) {
  GpuBlock block = device.gpu->memory.allocate(Heap::kUpload, kArgumentBytes);
  *block.as<Context>() = describeDevice(device);
  return block;
}

/// Points the build at the layer's own output arrays and count, where it has any.
CommandsInfo withStandIns(CommandsInfo info, const Recorder& recorder, bool replacesCount) {
  const auto replace = [&](uint32_t operand, VkStridedDeviceAddressRegionKHR& region, uint64_t own, uint64_t stride) {
    if (own == 0) return;
    region = {own, stride, stride * info.input.maxAccelerationStructureCount};
    info.addressResolutionFlags &= ~(1U << operand);
  };
  replace(kAddressArray, info.dstAddressesArray, recorder.command.ownAddresses, sizeof(VkDeviceAddress));
  replace(kSizeArray, info.dstSizesArray, recorder.command.ownSizes, sizeof(uint32_t));
  if (replacesCount) {
    info.srcInfosCount = recorder.argumentAddress() + offsetof(Command, liveCount);
    info.addressResolutionFlags &= ~(1U << kCountWord);
  }
  return info;
}

}  // namespace

DeviceChecks::DeviceChecks(ValidatedDevice& device, const VkDeviceCreateInfo& info)
    : device_(device),
      budget_(VkDeviceSize{device.settings.deviceMemoryBudget} << 20),
      contextBlock_(uploadContext(device)),
      topLevels(device.gpu->memory, *contextBlock_.as<Context>()),
      unbinds(device),
      monitor(device) {
  Context context = *contextBlock_.as<Context>();
  context.findingRing = monitor.ringAddress();
  ledger_ = createLedger(device, info, budget_, context);
  pageCount_ = context.pageCount;
  *contextBlock_.as<Context>() = context;
}

void DeviceChecks::degradeLedger(uint32_t health) noexcept {
  const std::lock_guard lock(healthMutex_);
  health_ = std::max(health_, health);
  std::atomic_ref(contextBlock_.as<Context>()->health).store(health_);
}

/// The program's barriers end at the stage of its own command, so the first pass starts from that stage.
Scope DeviceChecks::startOf(VkPipelineStageFlags stage) const {
  return device_.settings.waitForAllCommands ? Scope{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT}
                                             : Scope{stage, 0};
}

template <typename Record>
bool DeviceChecks::tryToRecord(ValidatedCommandBuffer& buffer, const char* name, const Operation& operation,
                               Record record) noexcept {
  uint32_t gap = kGapProtected;
  try {
    if (!device_.gpu->table.isCurrent()) {
      gap = device_.buffers.isComplete() ? kGapBudget : kGapFailure;
    } else if (!buffer.isProtected && buffer.state.predication != Predication::kUnpausable) {
      Recorder recorder(buffer, operation);
      recorder.command.context = contextBlock_.address();
      recorder.command.build = ++commandsRecorded_;
      record(recorder);
      if (buffer.state.countsComputeInvocations) warnOfQuery(buffer, name);
      return true;
    }
  } catch (const BudgetExceeded&) {
    gap = kGapBudget;
  } catch (const std::exception&) {
    gap = kGapFailure;
  }
  device_.tallies.addGap(gap, 1, name);
  return false;
}

void DeviceChecks::warnOfQuery(ValidatedCommandBuffer& buffer, const char* name) noexcept {
  if (warnedOfQuery_.exchange(true)) return;
  Findings findings;
  findings.add(kFaultQueryInflated);
  device_.report(findings, [&] { return device_.siteOf(name, buffer, buffer.labels.mark()); });
}

/// Declared maxima are often far above real counts, so no one part of scratch may take much of the budget.
uint32_t DeviceChecks::reserveUpTo(Recorder& recorder, uint64_t Command::* part, uint64_t count,
                                   uint32_t itemBytes) const {
  count = std::min(count, budget_ / 16 / itemBytes);
  recorder.reserve(part, count * itemBytes);
  return static_cast<uint32_t>(count);
}

void DeviceChecks::planRecords(Recorder& recorder) const {
  Command& command = recorder.command;
  const Operation& operation = command.described;
  const uint64_t count = operation.maxCount;
  const bool writes = operation.mode != kModeSizes;
  const bool checksMoveOverlap = operation.op == kOpMove && writes && (operation.traits & kNoMoveOverlap) != 0;
  if (operation.mode == kModeExplicit) {
    command.destinationWords = reserveUpTo(recorder, &Command::destinationSet, setWordsFor(count), sizeof(uint32_t));
  }
  if (writes && (operation.op == kOpMove || operation.op == kOpTemplate || operation.op == kOpBottomLevel)) {
    const uint32_t bytes = operation.op == kOpMove ? sizeof(MovedObject) : sizeof(uint32_t);
    command.recordCapacity = reserveUpTo(recorder, &Command::perRecord, count, bytes);
  }

  recorder.before.add(pass(Shader::kResolve), 1);
  if (operation.op == kOpMove) {
    recorder.before.add(pass(Shader::kMoves), count);
    if (!checksMoveOverlap) return;
    command.setWords = reserveUpTo(recorder, &Command::set, setWordsFor(count), sizeof(uint32_t));
    recorder.before.add(pass(Shader::kMoves, 1), count);
  } else if (operation.op == kOpBottomLevel) {
    // A little room beyond the declared total, so that exceeding it slightly hides nothing else.
    const uint64_t references = uint64_t{operation.maxTotalPrimitives} + kReferencesPerItem;
    command.setWords = reserveUpTo(recorder, &Command::set, 2 * references, sizeof(uint32_t));
    const uint64_t items = std::min(count, references) + references / kReferencesPerItem;
    command.itemCapacity = reserveUpTo(recorder, &Command::items, items, sizeof(Item));
    recorder.before.add(pass(Shader::kBottomLevel), count);
    recorder.before.add(pass(Shader::kReferences), references);
  } else {
    const bool namesTemplates = operation.op == kOpInstantiate || operation.op == kOpGetIndices;
    recorder.before.add(pass(namesTemplates ? Shader::kInstantiate : Shader::kTriangles, operation.op), count);
  }
}

void DeviceChecks::planOutputs(Recorder& recorder) {
  Command& command = recorder.command;
  Operation& operation = command.described;
  const uint64_t count = operation.maxCount;
  if (operation.mode == kModeSizes) {
    recorder.after.add(pass(Shader::kOutputs, kPlacePass | kSettlePass),
                       device_.settings.dropInvalidBuilds ? count : 1);
    return;
  }
  if (operation.mode == kModeImplicit && operation.address[kAddressArray] == 0) {
    recorder.reserve(&Command::ownAddresses, count * (operation.addressStride = sizeof(VkDeviceAddress)));
  }
  if (operation.address[kSizeArray] == 0) {
    recorder.reserve(&Command::ownSizes, count * (operation.sizeStride = sizeof(uint32_t)));
  }

  // Only a BLAS can be much larger than a stripe.
  constexpr uint64_t kGenerousBytesPerReference = 256;
  const uint64_t largest = operation.kind != kKindBottomLevel ? 0
                           : operation.op == kOpMove          ? operation.maxMovedBytes
                                                              : operation.maxPrimitives * kGenerousBytesPerReference;
  command.mostStripes = static_cast<uint32_t>(std::clamp<uint64_t>(largest / kStripeBytes, 1, 1U << 16));
  const bool sweeps = wantsSweep();
  const bool isSmall = operation.op != kOpBottomLevel || (operation.mode == kModeImplicit && command.mostStripes == 1);
  if (operation.op != kOpMove && isSmall && (!sweeps || operation.op == kOpGetIndices)) {
    recorder.after.add(pass(Shader::kOutputs, kPlacePass | kSettlePass), count);
    return;
  }
  recorder.after.add(pass(Shader::kOutputs, kPlacePass), count);
  const uint64_t threads = std::max(count * command.mostStripes, sweeps ? kLeastSweepThreads : 0);
  command.sweepThreads = recorder.after.add(pass(Shader::kOutputs, kSettlePass), threads) * kGroupSize;
  if (sweeps) pagesToSweep_ -= int64_t{command.sweepThreads} * kSweepPagesPerThread;
}

/// Only a separate settling pass can sweep the ledger, so builds get one for a while after a buffer is destroyed.
bool DeviceChecks::wantsSweep() {
  const uint32_t releases = device_.buffers.releases();
  if (releases != releasesSeen_.load(std::memory_order_relaxed)) {
    releasesSeen_ = releases;
    pagesToSweep_ = int64_t{2} * pageCount_;
  }
  return pagesToSweep_.load(std::memory_order_relaxed) > 0;
}

bool DeviceChecks::recordBuild(ValidatedCommandBuffer& buffer, const CommandsInfo& info, const Operation& operation,
                               HostVerdict verdict) noexcept {
  const bool recorded = tryToRecord(buffer, kBuildCommand, operation, [&](Recorder& recorder) {
    recorder.command.blamedByHost = verdict.blamedOperands;
    recorder.command.fatalOnHost = verdict.fatal ? 1 : 0;
    planRecords(recorder);
    planOutputs(recorder);
    recorder.commit(kBuildCommand, 0, verdict.findings);

    const bool drops = device_.settings.dropInvalidBuilds;
    const CommandsInfo forwarded = withStandIns(info, recorder, drops);
    const Injection injection(buffer);
    injection.run(startOf(kBuildAccess.stages), recorder.before, kAfterChecks);
    if (!drops || !verdict.fatal) device_.vk.CmdBuildClusterAccelerationStructureIndirectNV(buffer.handle, &forwarded);
    injection.run(kBuildWrites, recorder.after, kAfterChecks);
  });
  if (!recorded && operation.mode != kModeSizes) degradeLedger(kLedgerLost);
  return recorded;
}

void DeviceChecks::checkTopLevel(ValidatedCommandBuffer& buffer,
                                 const VkAccelerationStructureBuildGeometryInfoKHR& info,
                                 const VkAccelerationStructureGeometryInstancesDataKHR& instances,
                                 const VkAccelerationStructureBuildRangeInfoKHR& range, uint32_t infoIndex) noexcept {
  constexpr const char* kName = "vkCmdBuildAccelerationStructuresKHR";
  const bool pointers = instances.arrayOfPointers != VK_FALSE;
  Operation operation = {
      .recordStride = pointers ? sizeof(VkDeviceAddress) : sizeof(VkAccelerationStructureInstanceKHR),
      .op = kOpTopLevel,
      .traits = pointers ? kArrayOfPointers : 0,
      .maxCount = range.primitiveCount};
  operation.address[kRecordArray] = instances.data.deviceAddress + range.primitiveOffset;
  const uint64_t structure = handleBits(info.dstAccelerationStructure);
  const bool recorded = tryToRecord(buffer, kName, operation, [&](Recorder& recorder) {
    Command& command = recorder.command;
    const uint64_t count = operation.maxCount;
    // No more references can be looked at than the ledger's ring holds.
    const uint64_t savedReferences = budget_ / 16 / sizeof(VkDeviceAddress);
    command.subject = topLevels.slotOf(structure);
    command.setWords = reserveUpTo(recorder, &Command::set, setWordsFor(count), sizeof(uint32_t));
    command.itemCapacity =
        reserveUpTo(recorder, &Command::items, count + savedReferences / kReferencesPerItem, sizeof(Item));
    recorder.before.add(pass(Shader::kResolve, 1), 1);
    recorder.before.add(pass(Shader::kInstances), count);
    recorder.before.add(pass(Shader::kInstances, 1),
                        std::max<uint64_t>(count * kLanesPerShortItem, 8 * kLeastSweepThreads));
    recorder.commit(kName, infoIndex, 0);
    Injection(buffer).run(startOf(kBuildAccess.stages), recorder.before, kAfterChecks);
  });
  if (!recorded) topLevels.markUnknown(structure);
}

void DeviceChecks::checkTrace(ValidatedCommandBuffer& buffer, const char* name, uint32_t fault) noexcept {
  Operation operation = {.op = kOpTrace};
  operation.address[kRecordArray] = handleBits(buffer.state.rayTracingPipeline);
  tryToRecord(buffer, name, operation, [&](Recorder& recorder) {
    recorder.command.subject = fault;
    recorder.before.add(pass(Shader::kResolve, 1), 1);
    recorder.before.add(pass(Shader::kTrace), 1);
    recorder.commit(name, 0, 0);
    constexpr Scope kTrace = {VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR, 0};
    Injection(buffer).run(startOf(kTrace.stages), recorder.before, kAfterChecks | kTrace);
  });
}

}  // namespace clasp::validation
