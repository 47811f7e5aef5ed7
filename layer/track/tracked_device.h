#pragma once

#include "base/event.h"
#include "track/addresses/buffer_tracker.h"
#include "track/commands/command_pools.h"
#include "vk/feature.h"

namespace clasp {

/// A device with the cluster extension enabled: what both layers track on it.
class TrackedDevice : public Device {
 public:
  TrackedDevice(Instance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info);

  /// Command buffers call into features as they go, so they go first.
  void dismantle() noexcept override;

  const std::vector<VkQueueFamilyProperties> queueFamilies;
  /// The program enabled bufferDeviceAddress, without which the layer may not ask for an address.
  const bool hasAddresses;
  BufferTracker buffers;
  CommandPools commandPools{*this};
  /// Sent before the handle is destroyed, since another thread may then get the same one.
  Event<VkObjectType, uint64_t> objectDestroyed;

 protected:
  /// Starts the features that feed `buffers` and `commandPools`.
  void startTracking();
};

void trackBuffers(TrackedDevice& device);
void trackStructures(TrackedDevice& device);
void trackCommandBuffers(TrackedDevice& device);

}  // namespace clasp
