#pragma once

#include <mutex>

#include "simulator/partitioned/slots.h"
#include "simulator/trace/tracing.h"

namespace clasp::simulator {

/// The addresses where partitioned TLAS are. Each lasts as long as a buffer covers it.
///
/// Only a build can copy or change one, so its slots stay on the host, where no stray write can spoil them.
class Places : public Feature<Places, SimulatedDevice> {
 public:
  explicit Places(SimulatedDevice& host);
  ~Places() override;

  /// The driver's TLAS at exactly that address, or null if there can be none. Throws on failure.
  ///
  /// A descriptor may need it before any build has told its size, so it reaches to the end of its buffer.
  VkAccelerationStructureKHR structureAt(VkDeviceAddress address);
  /// What a build starts from, which is nothing if the source is unknown.
  Slots inherit(VkDeviceAddress source, VkDeviceAddress destination);
  /// Also forgets all that the build has overwritten.
  void store(AddressRange destination, Slots slots);

 private:
  struct Place {
    /// That of the last structure, or null once an alias has outlived it.
    VkBuffer buffer = VK_NULL_HANDLE;
    /// One for each buffer that has served, since descriptors may still name the earlier ones.
    std::vector<VkAccelerationStructureKHR> structures;
    VkDeviceSize builtBytes = 0;
    Slots slots;
  };

  void release(const BufferExtent& extent) noexcept;
  void destroyStructures(const Place& place) noexcept;

  Scenes& scenes_ = scenesOf(device);
  /// The buffer tracker calls with its own lock held, so it must not be called under this one.
  std::mutex mutex_;
  std::map<VkDeviceAddress, Place> places_;
};

}  // namespace clasp::simulator
