#pragma once

#include "simulator/partitioned/slots.h"
#include "simulator/split/lane.h"

namespace clasp::simulator {

/// A build as the program recorded it.
struct PartitionedBuild {
  Partitioning partitioning;
  VkDeviceAddress source;
  VkDeviceAddress destination;
  VkDeviceAddress operations;
  VkDeviceAddress operationCount;
};

/// Runs between the halves of a command buffer, and throws on failure.
void execute(SimulatedDevice& device, Lane& lane, const PartitionedBuild& build);

}  // namespace clasp::simulator
