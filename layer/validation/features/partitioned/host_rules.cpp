#include "validation/features/partitioned/host_rules.h"

#include "validation/engine/flag_rules.h"
#include "validation/engine/pointer_rules.h"

namespace clasp::validation {
namespace {

using ListEntry = VkBuildPartitionedAccelerationStructureIndirectCommandNV;
using WriteRecord = VkPartitionedAccelerationStructureWriteInstanceDataNV;
using UpdateRecord = VkPartitionedAccelerationStructureUpdateInstanceDataNV;

static_assert(kListEntryBytes == sizeof(ListEntry) && kArgCountOffset == offsetof(ListEntry, argCount));
static_assert(kArgDataOffset == offsetof(ListEntry, argData.startAddress) &&
              kArgStrideOffset == offsetof(ListEntry, argData.strideInBytes));
static_assert(argumentBytes(kWrites) == sizeof(WriteRecord) && argumentBytes(kUpdates) == sizeof(UpdateRecord));
static_assert(argumentBytes(kTranslations) ==
              sizeof(VkPartitionedAccelerationStructureWritePartitionTranslationDataNV));
static_assert(kWriteBoxOffset == offsetof(WriteRecord, explicitAABB) &&
              kWriteMaskOffset == offsetof(WriteRecord, instanceMask));
static_assert(kWriteHitGroupOffset == offsetof(WriteRecord, instanceContributionToHitGroupIndex));
static_assert(kWriteFlagsOffset == offsetof(WriteRecord, instanceFlags) &&
              kWriteSlotOffset == offsetof(WriteRecord, instanceIndex));
static_assert(kWritePartitionOffset == offsetof(WriteRecord, partitionIndex) &&
              kWriteStructureOffset == offsetof(WriteRecord, accelerationStructure));
static_assert(kUpdateHitGroupOffset == offsetof(UpdateRecord, instanceContributionToHitGroupIndex));
static_assert(kUpdateStructureOffset == offsetof(UpdateRecord, accelerationStructure));
static_assert(kWrites == VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_INSTANCE_NV &&
              kUpdates == VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_UPDATE_INSTANCE_NV);
static_assert(kExplicitBoxFlag == VK_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCE_FLAG_ENABLE_EXPLICIT_BOUNDING_BOX_NV);
static_assert(kPartitionedCount == kPartitionedSource + kListCount);

constexpr VkStructureType kFlagsType = VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV;

/// Only the structure of flags may extend the input, and only once.
void checkInputChain(const void* chain, const DeviceFacts& facts, Findings& findings) {
  int flags = 0;
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext) {
    if (!os::canRead(link) || bitsOf(link->sType) != kFlagsType || ++flags == kLongestChain) {
      return rejectChain(kFaultPartitionedInputChain, link, facts, findings);
    }
  }
  if (flags > 1) findings.add(kFaultPartitionedChainRepeats);
}

struct MemberRules {
  uint32_t usage;
  uint32_t usageFault;
  uint32_t alignment;
  uint32_t alignmentFault;
};

constexpr std::array<MemberRules, kMemberCount> kMemberRules = {{
    {kUsageObjectStorage, kFaultPartitionedUsage, kStructureAlignment, kFaultPartitionedSourceAlignment},
    {kUsageObjectStorage, kFaultPartitionedUsage, kStructureAlignment, kFaultPartitionedDestinationAlignment},
    {kUsageStorage, kFaultPartitionedScratchUsage, kStructureAlignment, kFaultPartitionedScratchAlignment},
    {kUsageBuildInput, kFaultListUsage, 8, kFaultListAlignment},
    {kUsageBuildInput, kFaultListUsage, 4, kFaultListCountAlignment},
}};

/// Returns whether the device can go on with it.
bool checkMember(uint32_t member, VkDeviceAddress address, uint64_t bytes, const AddressTable& table,
                 Findings& findings) {
  const MemberRules& rules = kMemberRules.at(member);
  const auto subject = [&](uint32_t fit) { return packSubject(subjectOfMember(member), 0, fit, rules.usage); };
  const RangeMatch match = AddressTable::Reader(table).findRange(address, bytes, kRangeBuffer, rules.usage, kAnyTime);
  if (lacksUsage(match, rules.usage))
    findings.add(rules.usageFault, subject(kFitWrongUsage), address, bytes, match.room);
  if (match.fit < kFitUndecided)
    findings.add(memberFault(member, match.fit), subject(match.fit), address, bytes, match.room);
  if (match.fit == kFitNone) return false;
  if (address % rules.alignment != 0) findings.add(rules.alignmentFault, subject(0), address, rules.alignment);
  return match.fit >= kFitUndecided && address % (member == kList ? 4 : rules.alignment) == 0;
}

}  // namespace

bool checkPartitionedInput(const PartitionedInput& input, const DeviceFacts& facts, Findings& findings) {
  constexpr uint32_t kType = VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCES_INPUT_NV;
  const size_t before = findings.count();
  if (bitsOf(input.sType) != kType) findings.add(kFaultPartitionedInputType, bitsOf(input.sType), kType);
  checkInputChain(input.pNext, facts, findings);
  if ((input.flags & ~facts.validBuildFlags) != 0) {
    rejectFlags(kFaultPartitionedFlagsUnknown, kFaultPartitionedFlagsDisabled, input.flags, facts, findings);
  }
  if (uint64_t{input.partitionCount} + input.maxInstanceInGlobalPartitionCount > facts.maxPartitionCount) {
    findings.add(kFaultPartitionLimit, input.partitionCount, input.maxInstanceInGlobalPartitionCount,
                 facts.maxPartitionCount);
  }
  const bool valid = findings.count() == before;
  checkPreferences(input.flags, findings);
  return valid;
}

PartitionedArguments checkPartitionedMembers(const PartitionedInfo& info,
                                             const VkAccelerationStructureBuildSizesInfoKHR& sizes,
                                             const AddressTable* table, Findings& findings) {
  const auto* flags = findInChain<VkPartitionedAccelerationStructureFlagsNV>(info.input.pNext, kFlagsType);
  // The source's size is that of its own build, and the list's follows from its count. Only the device knows either.
  PartitionedArguments arguments = {
      .address = {info.srcAccelerationStructureData, info.dstAccelerationStructureData, info.scratchData, info.srcInfos,
                  info.srcInfosCount},
      .bytes = {info.srcAccelerationStructureData != 0 ? 1U : 0U,
                std::max<uint64_t>(sizes.accelerationStructureSize, 1), sizes.buildScratchSize, 1, sizeof(uint32_t)},
      .slots = info.input.instanceCount,
      .partitions = info.input.partitionCount,
      .mostInPartition = info.input.maxInstancePerPartitionCount,
      .mostInGlobal = info.input.maxInstanceInGlobalPartitionCount,
      .flags = info.input.flags,
      .translates = flags != nullptr && flags->enablePartitionTranslation != VK_FALSE ? 1U : 0U,
  };
  if (table == nullptr) return arguments;
  auto& address = arguments.address;
  auto& bytes = arguments.bytes;
  for (uint32_t member = 0; member < kMemberCount; ++member) {
    if (bytes[member] != 0 && !checkMember(member, address[member], bytes[member], *table, findings)) bytes[member] = 0;
  }
  const auto checkApart = [&](uint32_t fault, uint32_t one, uint32_t other) {
    const bool clash = overlaps(address[one], bytes[one], address[other], bytes[other]);
    if (clash) findings.add(fault, address[one], bytes[one], address[other]);
    return !clash;
  };
  const bool inPlace = address[kSourceData] == address[kDestinationData];
  checkApart(kFaultDestinationAndScratch, kDestinationData, kOwnScratch);
  if (!inPlace && !(checkApart(kFaultSourceStartsInScratch, kSourceData, kOwnScratch) &&
                    checkApart(kFaultSourceStartsInDestination, kSourceData, kDestinationData))) {
    bytes[kSourceData] = 0;
  }
  if (sizes.accelerationStructureSize == 0) bytes[kDestinationData] = 0;
  return arguments;
}

}  // namespace clasp::validation
