// The part of BufferTracker that knows where each VkAccelerationStructureKHR is.
#include "base/handle_map.h"
#include "track/addresses/buffer_tracker.h"

namespace clasp {

bool BufferTracker::addStructure(VkAccelerationStructureKHR handle, VkBuffer buffer, VkDeviceSize offset,
                                 VkDeviceSize size) noexcept {
  bool bound = false;
  edit([&] {
    structures_[handle] = {buffer, offset, size};
    const auto found = buffers_.find(buffer);
    bound = found != buffers_.end() && found->second.binding && (found->second.flags & kRangeSparse) == 0;
  });
  return bound;
}

void BufferTracker::placeStructure(VkAccelerationStructureKHR handle, VkDeviceAddress address) noexcept {
  edit([&] {
    const auto found = structures_.find(handle);
    if (address == 0 || found == structures_.end() || found->second.range) return;
    found->second.range = table_.insert(address, 1, kRangeOrdinary, 0, handleBits(handle));
  });
}

void BufferTracker::removeStructure(VkAccelerationStructureKHR handle) noexcept {
  edit([&] {
    const auto node = structures_.extract(handle);
    if (node && node.mapped().range) table_.erase(*node.mapped().range);
  });
}

AddressRange BufferTracker::rangeOf(VkAccelerationStructureKHR handle) {
  const std::lock_guard lock(mutex_);
  const auto found = structures_.find(handle);
  if (!isComplete() || found == structures_.end()) return {};
  const Structure& structure = found->second;
  const auto buffer = buffers_.find(structure.buffer);
  if (buffer == buffers_.end() || buffer->second.address == 0) return {};
  return {buffer->second.address + structure.offset, structure.size};
}

}  // namespace clasp
