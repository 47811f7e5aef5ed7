// A valid partitioned TLAS build, with its memory, for a test to fill in or break.
#pragma once

#include <cstring>
#include <optional>

#include "kit/buffer.h"
#include "kit/commands.h"

namespace clasp::test {

using SlotWrite = VkPartitionedAccelerationStructureWriteInstanceDataNV;
using SlotUpdate = VkPartitionedAccelerationStructureUpdateInstanceDataNV;
using PartitionMove = VkPartitionedAccelerationStructureWritePartitionTranslationDataNV;
using PartitionedOperation = VkBuildPartitionedAccelerationStructureIndirectCommandNV;

inline constexpr uint32_t kGlobal = VK_PARTITIONED_ACCELERATION_STRUCTURE_PARTITION_INDEX_GLOBAL_NV;
inline constexpr uint32_t kHasBox = VK_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCE_FLAG_ENABLE_EXPLICIT_BOUNDING_BOX_NV;

/// Far from the origin, where the tests' one ray is.
inline SlotWrite slotWrite(uint32_t slot, VkDeviceAddress bottomLevel, uint32_t partition = 0) {
  return {.transform = {{{1, 0, 0, 1000}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
          .instanceMask = 0xFF,
          .instanceIndex = slot,
          .partitionIndex = partition,
          .accelerationStructure = bottomLevel};
}

struct Edits {
  std::vector<SlotWrite> writes;
  std::vector<SlotUpdate> updates;
  std::vector<PartitionMove> moves;
};

struct PartitionedShape {
  uint32_t slots = 8;
  uint32_t inPartition = 8;
  uint32_t partitions = 4;
  uint32_t inGlobal = 2;
};

class PartitionedBuild : kit::Pinned {
 public:
  explicit PartitionedBuild(const kit::Device& device, PartitionedShape shape = {},
                            kit::Placement placement = kit::Placement::kMapped)
      : info{.sType = VK_STRUCTURE_TYPE_BUILD_PARTITIONED_ACCELERATION_STRUCTURE_INFO_NV,
             .input = {VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCES_INPUT_NV, &flags, 0, shape.slots,
                       shape.inPartition, shape.partitions, shape.inGlobal}},
        sizes(sizesOf(device, info.input)),
        room((sizes.accelerationStructureSize + 255) / 256 * 256),
        structures(device, 2 * room, kit::kAnyUse, "structures", placement),
        scratch(device, sizes.buildScratchSize, kit::kStorage, "scratch", placement),
        list(device, 3 * sizeof(PartitionedOperation), kit::kAnyUse, "list"),
        count(device, sizeof(uint32_t), kit::kAnyUse, "count"),
        records(device, VkDeviceSize{shape.slots} * sizeof(SlotWrite) + 4096, kit::kStorage | kit::kTransfer,
                "records"),
        build_(KIT_COMMAND(device, vkCmdBuildPartitionedAccelerationStructuresNV)) {
    info.dstAccelerationStructureData = structures.address;
    info.scratchData = scratch.address;
    info.srcInfos = list.address;
    info.srcInfosCount = count.address;
    set({});
  }

  /// One operation of each type, in the order of their values. An empty one has no address.
  void set(const Edits& edits) const {
    size_t offset = 0;
    uint32_t type = 0;
    const auto add = [&]<typename Record>(const std::vector<Record>& items) {
      operation(type) = {static_cast<VkPartitionedAccelerationStructureOpTypeNV>(type),
                         static_cast<uint32_t>(items.size()),
                         {items.empty() ? 0 : records.address + offset, sizeof(Record)}};
      std::ranges::copy(std::as_bytes(std::span(items)), records.as<std::byte>().subspan(offset).begin());
      offset += items.size() * sizeof(Record);
      ++type;
    };
    add(edits.writes);
    add(edits.updates);
    add(edits.moves);
    storedCount() = type;
  }

  void inPlace() { info.srcAccelerationStructureData = info.dstAccelerationStructureData; }
  /// The next build copies the last one's result to the other half of `structures`.
  void swapHalves() {
    inPlace();
    info.dstAccelerationStructureData = 2 * structures.address + room - info.srcAccelerationStructureData;
  }

  PartitionedOperation& operation(uint32_t index) const { return list.as<PartitionedOperation>()[index]; }
  uint32_t& storedCount() const { return count.as<uint32_t>()[0]; }
  void record(const kit::Commands& commands) const { build_(commands.handle, &info); }

  VkPartitionedAccelerationStructureFlagsNV flags = {VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_FLAGS_NV,
                                                     nullptr, VK_TRUE};
  VkBuildPartitionedAccelerationStructureInfoNV info;
  VkAccelerationStructureBuildSizesInfoKHR sizes;
  VkDeviceSize room;
  kit::Buffer structures;
  kit::Buffer scratch;
  kit::Buffer list;
  kit::Buffer count;
  kit::Buffer records;

 private:
  static VkAccelerationStructureBuildSizesInfoKHR sizesOf(
      const kit::Device& device, const VkPartitionedAccelerationStructureInstancesInputNV& input) {
    VkAccelerationStructureBuildSizesInfoKHR found = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    KIT_COMMAND(device, vkGetPartitionedAccelerationStructuresBuildSizesNV)(device.handle, &input, &found);
    return found;
  }

  PFN_vkCmdBuildPartitionedAccelerationStructuresNV build_;
};

}  // namespace clasp::test
