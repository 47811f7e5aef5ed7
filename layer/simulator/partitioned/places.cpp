#include "simulator/partitioned/places.h"

#include <ranges>

namespace clasp::simulator {

Places::Places(SimulatedDevice& host) : Feature(host) {
  device.buffers.addressesReleased.subscribe([this](const BufferExtent& extent, Release) { release(extent); });
}

Places::~Places() {
  for (const Place& place : places_ | std::views::values) destroyStructures(place);
}

VkAccelerationStructureKHR Places::structureAt(VkDeviceAddress address) {
  const std::optional<BufferExtent> extent = device.buffers.bufferAt(address, kUsageObjectStorage);
  if (!extent || address % kStructureAlignment != 0) return VK_NULL_HANDLE;
  const std::lock_guard lock(mutex_);
  Place& place = places_[address];
  if (place.buffer == extent->buffer) return place.structures.back();

  const VkAccelerationStructureCreateInfoKHR creation = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
      .buffer = extent->buffer,
      .offset = address - extent->address,
      .size = extent->address + extent->size - address,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR};
  place.structures.reserve(place.structures.size() + 1);
  VkAccelerationStructureKHR structure = VK_NULL_HANDLE;
  throwIfFailed(device.vk.CreateAccelerationStructureKHR(device.handle, &creation, nullptr, &structure));
  place.structures.push_back(structure);
  place.buffer = extent->buffer;
  scenes_.create(structure, creation.size);
  const VkAccelerationStructureDeviceAddressInfoKHR query = {
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, structure};
  if (device.vk.GetAccelerationStructureDeviceAddressKHR(device.handle, &query) != address) {
    device.sayOnce("on this driver, a partitioned TLAS can be traced only through a descriptor set");
  }
  return structure;
}

Slots Places::inherit(VkDeviceAddress source, VkDeviceAddress destination) {
  const std::lock_guard lock(mutex_);
  const auto found = places_.find(source);
  if (found == places_.end()) return {};
  if (source == destination) return std::exchange(found->second.slots, {});
  return found->second.slots;
}

void Places::store(AddressRange destination, Slots slots) {
  const std::lock_guard lock(mutex_);
  const auto built = places_.find(destination.address);
  if (built == places_.end()) return;
  for (auto& [address, place] : places_) {
    if (address >= destination.address + destination.size) break;
    if (address != destination.address && address + place.builtBytes <= destination.address) continue;
    place.builtBytes = 0;
    place.slots = {};
    for (const VkAccelerationStructureKHR structure : place.structures) {
      if (structure != built->second.structures.back()) scenes_.vacate(structure);
    }
  }
  built->second.builtBytes = destination.size;
  built->second.slots = std::move(slots);
}

void Places::release(const BufferExtent& extent) noexcept {
  const std::lock_guard lock(mutex_);
  for (auto at = places_.lower_bound(extent.address);
       at != places_.end() && at->first - extent.address < extent.size;) {
    if (at->second.buffer == extent.buffer) at->second.buffer = VK_NULL_HANDLE;
    if (at->second.buffer != VK_NULL_HANDLE || device.buffers.mayHoldObjects(at->first)) {
      ++at;
    } else {
      destroyStructures(at->second);
      at = places_.erase(at);
    }
  }
}

void Places::destroyStructures(const Place& place) noexcept {
  for (const VkAccelerationStructureKHR structure : place.structures) {
    scenes_.destroy(structure);
    device.vk.DestroyAccelerationStructureKHR(device.handle, structure, nullptr);
  }
}

}  // namespace clasp::simulator
