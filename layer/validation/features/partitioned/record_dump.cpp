// A captured partitioned build as JSON Lines. docs/dump-format.md describes them.
#include <cstring>

#include "validation/dump/dump_file.h"
#include "validation/features/partitioned/checks.h"

namespace clasp::validation {
namespace {

template <typename Record>
Record recordAt(std::span<const std::byte> bytes) {
  Record record;
  std::memcpy(&record, bytes.data(), sizeof record);
  return record;
}

Json membersOf(uint32_t type, std::span<const std::byte> bytes, const DumpFile& file) {
  if (type == kTranslations) {
    const auto record = recordAt<VkPartitionedAccelerationStructureWritePartitionTranslationDataNV>(bytes);
    return {{"partitionIndex", record.partitionIndex}, {"partitionTranslation", record.partitionTranslation}};
  }
  if (type == kUpdates) {
    const auto record = recordAt<VkPartitionedAccelerationStructureUpdateInstanceDataNV>(bytes);
    return {{"instanceIndex", record.instanceIndex},
            {"instanceContributionToHitGroupIndex", record.instanceContributionToHitGroupIndex},
            {"accelerationStructure", file.address(record.accelerationStructure)}};
  }
  const auto record = recordAt<VkPartitionedAccelerationStructureWriteInstanceDataNV>(bytes);
  return {{"transform", record.transform.matrix},
          {"explicitAABB", record.explicitAABB},
          {"instanceID", record.instanceID},
          {"instanceMask", record.instanceMask},
          {"instanceContributionToHitGroupIndex", record.instanceContributionToHitGroupIndex},
          {"instanceFlags", record.instanceFlags},
          {"instanceIndex", record.instanceIndex},
          {"partitionIndex", record.partitionIndex},
          {"accelerationStructure", file.address(record.accelerationStructure)}};
}

}  // namespace

void dumpPartitionedBuild(const CheckedCommand& command, DumpFile& file) {
  static constexpr std::array kOpTypes = {
      "VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_INSTANCE_NV",
      "VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_UPDATE_INSTANCE_NV",
      "VK_PARTITIONED_ACCELERATION_STRUCTURE_OP_TYPE_WRITE_PARTITION_TRANSLATION_NV"};
  const auto arguments = command.argumentsAs<PartitionedArguments>();
  Json header = {{"input",
                  {{"flags", arguments.flags},
                   {"instanceCount", arguments.slots},
                   {"maxInstancePerPartitionCount", arguments.mostInPartition},
                   {"partitionCount", arguments.partitions},
                   {"maxInstanceInGlobalPartitionCount", arguments.mostInGlobal},
                   {"enablePartitionTranslation", arguments.translates != 0}}},
                 {"operations", Json::array()}};
  for (uint32_t member = 0; member < kMemberCount; ++member)
    header[memberName(member)] = file.address(arguments.address[member]);
  for (uint32_t type = 0; type < kArgumentTypes; ++type) {
    if (file.capture.address[type] == 0) continue;
    header["operations"].push_back({{"opType", kOpTypes.at(type)},
                                    {"startAddress", file.address(file.capture.address[type])},
                                    {"strideInBytes", file.capture.address[kArgumentTypes + type] >> 32}});
  }
  file.writeHeader(header);

  std::span<const std::byte> rest = file.data;
  for (uint32_t type = 0; type < kArgumentTypes; ++type) {
    const auto count = static_cast<uint32_t>(file.capture.address[kArgumentTypes + type]);
    for (uint32_t index = 0; index < count && rest.size() >= argumentBytes(type); ++index) {
      Json line = {{"event", "record"}, {"opType", kOpTypes.at(type)}, {"index", index}};
      line.update(membersOf(type, rest, file));
      file.write(line);
      rest = rest.subspan(argumentBytes(type));
    }
  }
}

}  // namespace clasp::validation
