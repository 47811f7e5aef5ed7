#pragma once

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

inline constexpr uint32_t kMostSlots = 1U << 24;

/// The driver's TLAS lies at the start, and nothing touches the rest.
VkDeviceSize partitionedBytes(const SimulatedDevice& device, uint32_t slots, uint32_t partitions);
VkDeviceSize partitionedScratchBytes(uint32_t slots, uint32_t partitions);

}  // namespace clasp::simulator
