// Seeded random builds of a partitioned TLAS, and the ordinary instances that they should amount to.
#pragma once

#include <map>
#include <optional>
#include <random>

#include "kit/pipelines.h"
#include "support/partitioned_build.h"
#include "tracing/tracers.h"

namespace clasp::test {

/// One valid build.
struct PartitionedStep {
  static constexpr uint32_t kMostSlots = 24;
  static constexpr uint32_t kMostPartitions = 4;

  uint32_t slots = kMostSlots;
  uint32_t partitions = kMostPartitions;
  bool translates = true;
  std::vector<SlotWrite> writes;
  std::vector<SlotUpdate> updates;
  std::vector<PartitionMove> moves;
};

class PartitionedWorld {
 public:
  /// Makes up a build, and applies it.
  PartitionedStep advance(std::mt19937& random, std::span<const VkDeviceAddress> bottomLevels);
  std::vector<VkAccelerationStructureInstanceKHR> instances() const;

 private:
  std::vector<std::optional<SlotWrite>> slots_;
  std::map<uint32_t, Vector> translations_;
};

/// A step's command and its arguments, with random strides and in a random order.
class PartitionedCommand : kit::Pinned {
 public:
  PartitionedCommand(const kit::Device& device, const PartitionedStep& step, std::mt19937& random);
  VkAccelerationStructureBuildSizesInfoKHR sizes() const;
  /// The count of operations is written on the device, just before.
  void record(const kit::Commands& commands) const;

  /// Without its source and destination.
  VkBuildPartitionedAccelerationStructureInfoNV info;
  uint32_t operationCount = 0;
  kit::Buffer operations;
  kit::Buffer records;

 private:
  const kit::Device& device_;
  VkPartitionedAccelerationStructureFlagsNV flags_;
  kit::Buffer count_;
  std::optional<kit::Buffer> scratch_;
};

}  // namespace clasp::test
