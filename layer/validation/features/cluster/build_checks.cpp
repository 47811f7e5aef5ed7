#include "validation/features/cluster/build_checks.h"

#include <algorithm>

#include "spirv/validation/features/cluster.h"
#include "validation/features/cluster/demand.h"
#include "validation/features/cluster/description.h"
#include "validation/features/cluster/diagnosis.h"
#include "validation/features/cluster/dump/cluster_dump.h"
#include "validation/features/cluster/protocol.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

void amendSite(Site& site, const CheckedCommand& command) {
  site.buildsTemplates = command.argumentsAs<BuildArguments>().described.op == kOpTemplate;
}

void listMemory(const CheckedCommand& command, std::vector<Use>& uses) {
  listDeclaredMemory(command.argumentsAs<BuildArguments>().described, uses);
}

constexpr CommandKind kBuildKind = {demandOfBuild, amendSite, describeBuild, diagnoseRecords, listMemory, dumpBuild};

uint32_t kindReadBy(const Operation& operation) {
  if (operation.op == kOpMove) return operation.kind;
  return operation.op == kOpBottomLevel ? kKindCluster : operation.op >= kOpInstantiate ? kKindTemplate : kKindNone;
}

/// The ledger needs each object's address and size, so the build gets arrays of the layer's where it has none.
void chooseStandIns(BuildArguments& arguments) {
  Operation& operation = arguments.described;
  if (operation.mode == kModeImplicit && operation.address[kAddressArray] == 0) {
    arguments.standIns |= 1U << kAddressArray;
    operation.addressStride = sizeof(VkDeviceAddress);
  }
  // An explicit move may read its size array, and the ledger has those sizes anyway.
  const bool writesSizes =
      operation.mode == kModeImplicit || (operation.mode == kModeExplicit && operation.op != kOpMove);
  if (writesSizes && operation.address[kSizeArray] == 0) {
    arguments.standIns |= 1U << kSizeArray;
    operation.sizeStride = sizeof(uint32_t);
  }
}

/// The stand-ins are in the queue's scratch memory, which only a submit decides, so the build finds them indirectly.
CommandsInfo withStandIns(CommandsInfo info, uint32_t standIns, VkDeviceAddress arguments, bool replacesCount) {
  const auto replace = [&](uint32_t operand, VkStridedDeviceAddressRegionKHR& region, uint64_t stride) {
    if ((standIns >> operand & 1) == 0) return;
    const VkDeviceAddress slot =
        arguments + offsetof(BuildArguments, standInSlots) + (operand - kAddressArray) * sizeof slot;
    region = {slot, stride, stride * info.input.maxAccelerationStructureCount};
    info.addressResolutionFlags |= 1U << operand;
  };
  replace(kAddressArray, info.dstAddressesArray, sizeof(VkDeviceAddress));
  replace(kSizeArray, info.dstSizesArray, sizeof(uint32_t));
  if (replacesCount) {
    info.srcInfosCount = arguments + offsetof(BuildArguments, liveCount);
    info.addressResolutionFlags &= ~(1U << kCountWord);
  }
  return info;
}

void planRecords(PassPlan& plan, const Operation& operation) {
  const uint64_t count = operation.maxCount;
  plan.add({kResolveShader}, 1);
  if (operation.op == kOpMove) {
    plan.add({kMovesShader}, count);
    if (movesInTwoPasses(operation)) plan.add({kMovedFactsShader}, std::max(count, mostFactsOf(operation, count)));
  } else if (operation.op == kOpBottomLevel) {
    plan.add({kBottomLevelShader}, count);
    plan.add({kReferencesShader}, mostFactsOf(operation, count));
    plan.add({kRepeatsShader}, mostFactsOf(operation, count));
  } else if (operation.op == kOpInstantiate || operation.op == kOpGetIndices) {
    plan.add({kInstantiateShader, operation.op}, count);
  } else {
    plan.add({kTrianglesShader, operation.op}, count);
  }
}

void planOutputs(PassPlan& plan, BuildArguments& arguments, const ValidatedDevice& device) {
  const Operation& operation = arguments.described;
  // Only a BLAS can be much larger than a stripe.
  constexpr uint64_t kGenerousBytesPerReference = 128;
  const uint64_t largest = operation.kind != kKindBottomLevel ? 0
                           : operation.op == kOpMove          ? operation.maxMovedBytes
                                                              : operation.maxPrimitives * kGenerousBytesPerReference;
  arguments.mostStripes = static_cast<uint32_t>(std::clamp<uint64_t>(largest / kStripeBytes, 1, 1U << 16));
  const bool visitsRecords = operation.mode != kModeSizes || device.settings.dropInvalidBuilds;
  const uint64_t objects = visitsRecords ? uint64_t{operation.maxCount} * arguments.mostStripes : 0;
  const uint64_t others = operation.scratchBytes + (operation.op == kOpBottomLevel ? operation.resultBytes : 0);
  plan.add({kOutputsShader}, alignUp<uint64_t>(objects, kGroupSize) + divideUp<uint64_t>(others, kStripeBytes));
  // A destination can run over an input only in a buffer that holds both.
  const bool hasInputs = operation.op != kOpMove && operation.op != kOpGetIndices;
  if (operation.mode == kModeExplicit && hasInputs && device.buffers.totals().mixedRanges != 0) {
    arguments.checksInputs = 1;
    plan.add({kInputsShader}, operation.maxCount);
  }
}

}  // namespace

bool recordCheckedBuild(CommandBuffer& buffer, const CommandsInfo& info, const Operation& operation,
                        HostVerdict verdict, PFN_vkCmdBuildClusterAccelerationStructureIndirectNV next) noexcept {
  ValidatedDevice& device = ValidatedDevice::of(buffer);
  CommandTraits command = {
      .name = kBuildName,
      .noun = operationName(operation.op),
      .kind = &kBuildKind,
      .stages = kBuildAccess.stages,
      .hostFindings = verdict.findings,
      .hostCause = verdict.fatal,
      .kindRead = kindReadBy(operation),
      .kindBuilt = operation.mode != kModeSizes ? operation.kind : kKindNone,
      .listsObjects = recordBytes(operation.op) == sizeof(VkDeviceAddress) && kindReadBy(operation) != kKindNone,
  };
  return device.checks->record(buffer, command, [&](Recorder& recorder) {
    BuildArguments arguments = {.described = operation,
                                .blamedByHost = verdict.blamedOperands,
                                .fatalOnHost = verdict.fatal != nullptr ? 1U : 0U};
    const Dumps* dumps = device.features.find<Dumps>();
    if (dumps != nullptr) arguments.described.traits |= kKeepsIndices;
    chooseStandIns(arguments);
    planRecords(recorder.before, operation);
    planOutputs(recorder.after, arguments, device);
    if (dumps != nullptr) planDump(*dumps, buffer, recorder, arguments);
    recorder.commit(arguments);

    const bool drops = device.settings.dropInvalidBuilds;
    const CommandsInfo forwarded = withStandIns(info, arguments.standIns, recorder.ownArgumentsAddress(), drops);
    const Injection injection(buffer);
    injection.run(device.checks->startOf(kBuildAccess.stages), recorder.before, kAfterChecks);
    if (!drops || verdict.fatal == nullptr) next(buffer.handle, &forwarded);
    injection.run(kBuildWrites, recorder.after, kAfterChecks);
  });
}

void noteUnseenBuild(const CommandBuffer& buffer, const Operation* operation) {
  if (operation != nullptr && (operation->mode == kModeSizes || operation->maxCount == 0)) return;
  AddressRange range = Unseen::kAnywhere;
  if (operation != nullptr && operation->mode == kModeImplicit && (operation->indirect >> kImplicitData & 1) == 0) {
    const uint64_t bytes = operation->op == kOpMove ? operation->maxMovedBytes : operation->resultBytes;
    if (bytes != 0) range = {operation->address[kImplicitData], bytes};
  }
  Ledger::noteUnseen(buffer, range);
}

}  // namespace clasp::validation
