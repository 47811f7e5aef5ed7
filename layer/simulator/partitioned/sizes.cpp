#include "simulator/partitioned/sizes.h"

#include "simulator/trace/scenes.h"

namespace clasp::simulator {

VkDeviceSize partitionedBytes(const SimulatedDevice& device, uint32_t slots, uint32_t partitions) {
  // Drivers' own sums overflow beyond this, so larger sizes are multiples.
  constexpr uint32_t kMostAsked = 1U << 22;
  const uint32_t instances = std::max(device.enabled.clusters ? withRoomForParts(slots) : slots, 1U);
  const VkDeviceSize driverBytes =
      topLevelBytes(device, std::min(instances, kMostAsked)) * divideUp(uint64_t{instances}, uint64_t{kMostAsked});
  return alignUp(driverBytes + partitionedScratchBytes(slots, partitions), kStructureAlignment);
}

/// None is used, but programs must be seen to provide it.
VkDeviceSize partitionedScratchBytes(uint32_t slots, uint32_t partitions) {
  constexpr VkDeviceSize kBytesEach = 16;
  return alignUp(kBytesEach * (VkDeviceSize{slots} + partitions + 1), kStructureAlignment);
}

}  // namespace clasp::simulator
