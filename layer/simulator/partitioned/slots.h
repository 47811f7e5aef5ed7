// What a partitioned TLAS holds, and what a build does to that. Any record may be junk.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <map>
#include <vector>

namespace clasp::simulator {

/// What matters of a build's input.
struct Partitioning {
  bool has(uint32_t partition) const {
    return partition < partitions || partition == VK_PARTITIONED_ACCELERATION_STRUCTURE_PARTITION_INDEX_GLOBAL_NV;
  }

  uint32_t slots = 0;
  uint32_t partitions = 0;
  bool translates = false;
};

/// The records of one build.
struct Edits {
  std::vector<VkPartitionedAccelerationStructureWriteInstanceDataNV> writes;
  std::vector<VkPartitionedAccelerationStructureUpdateInstanceDataNV> updates;
  std::vector<VkPartitionedAccelerationStructureWritePartitionTranslationDataNV> translations;
};

class Slots {
 public:
  void apply(const Partitioning& partitioning, const Edits& edits);
  /// An instance for each slot, as rays see it. It is inactive if they don't.
  std::vector<VkAccelerationStructureInstanceKHR> instances() const;

 private:
  struct Slot {
    VkAccelerationStructureInstanceKHR instance;
    uint32_t partition;
  };

  Partitioning partitioning_;
  std::vector<Slot> slots_;
  /// By partition, of which there may be millions.
  std::map<uint32_t, std::array<float, 3>> translations_;
};

}  // namespace clasp::simulator
