#include "track/addresses/buffer_tracker.h"

#include <algorithm>

#include "base/handle_map.h"
#include "gpu/table_mirror.h"

namespace clasp {
namespace {

uint32_t usageFlags(VkBufferUsageFlags2 usage) {
  const auto flagIf = [&](VkBufferUsageFlags2 bit, uint32_t flag) { return (usage & bit) != 0 ? flag : 0; };
  return flagIf(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, kUsageStorage) |
         flagIf(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, kUsageBuildInput) |
         flagIf(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, kUsageObjectStorage);
}

}  // namespace

void BufferTracker::giveUp() noexcept {
  complete_ = false;
  if (mirror_ != nullptr) mirror_->withdraw();
}

void BufferTracker::setMirror(TableMirror* mirror) {
  const std::lock_guard lock(mutex_);
  table_.setObserver(mirror);
  mirror_ = mirror;
}

void BufferTracker::create(VkBuffer handle, VkDeviceSize size, VkBufferUsageFlags2 usage,
                           VkDeviceAddress address) noexcept {
  edit([&] {
    Buffer& buffer = buffers_[handle] = {size, kRangeBuffer | usageFlags(usage)};
    if (address == 0) return;
    buffer.flags |= kRangeSparse;
    pieces_.try_emplace(handle);
    bindAt(handle, buffer, VK_NULL_HANDLE, address);
  });
}

void BufferTracker::bindAt(VkBuffer handle, Buffer& buffer, VkDeviceMemory memory, VkDeviceAddress address) {
  if (address == 0) return;
  Uses* uses = memory != VK_NULL_HANDLE ? &memories_[memory] : nullptr;
  buffer.binding = addBinding({handle, 0}, uses, address, buffer.size, buffer.flags, birthTime(address, buffer));
  buffer.address = address;
}

/// Objects that were built through an alias stay valid through this buffer, so it takes the alias's age.
uint32_t BufferTracker::birthTime(VkDeviceAddress address, const Buffer& buffer) {
  if (mirror_ == nullptr || (buffer.flags & kUsageObjectStorage) == 0) return 0;
  uint32_t since = tick();
  AddressTable::Reader reader(table_);
  for (const VkDeviceAddress end : {address, address + buffer.size - 1}) {
    const RangeMatch alias = reader.findRange(end, 1, kRangeBuffer, kUsageObjectStorage, kAnyTime);
    if (alias.fit == kFitGood) since = std::min(since, alias.since);
  }
  return since;
}

uint32_t BufferTracker::tick() {
  ++clock_;
  if (mirror_ != nullptr) mirror_->set(&TableRoot::clock, clock_);
  return clock_;
}

BufferTracker::Binding BufferTracker::addBinding(Use use, Uses* uses, uint64_t start, uint64_t size, uint32_t flags,
                                                 uint32_t since) {
  const AddressTable::Id range = table_.insert(start, size, flags, since, handleBits(use.buffer));
  return {range, uses, uses != nullptr ? uses->insert(uses->end(), use) : Uses::iterator{}};
}

void BufferTracker::removeBinding(const Binding& binding) {
  table_.erase(binding.range);
  if (binding.uses != nullptr) binding.uses->erase(binding.use);
}

void BufferTracker::release(VkBuffer handle, Buffer& buffer, Release cause) {
  if (!buffer.binding) return;
  removeBinding(*buffer.binding);
  buffer.binding.reset();
  if (mirror_ != nullptr && (buffer.flags & kUsageObjectStorage) != 0) {
    tick();
    mirror_->set(&TableRoot::releases, ++releases_);
  }
  listener_.addressesReleased({handle, buffer.address, buffer.size}, cause);
}

void BufferTracker::destroy(VkBuffer handle) noexcept {
  edit([&] {
    const auto found = buffers_.find(handle);
    if (found == buffers_.end()) return;
    release(handle, found->second, Release::kBufferDestroyed);
    if ((found->second.flags & kRangeSparse) != 0) {
      for (const auto& [offset, piece] : pieces_.at(handle)) removeBinding(piece.binding);
      pieces_.erase(handle);
    }
    buffers_.erase(found);
  });
}

void BufferTracker::freeMemory(VkDeviceMemory memory) noexcept {
  edit([&] {
    const auto found = memories_.find(memory);
    if (found == memories_.end()) return;
    for (Uses& uses = found->second; !uses.empty();) {
      const Use use = uses.front();
      Buffer& buffer = buffers_.at(use.buffer);
      if ((buffer.flags & kRangeSparse) == 0) {
        release(use.buffer, buffer, Release::kMemoryFreed);
      } else {
        tick();
        removeBinding(pieces_.at(use.buffer).extract(use.offset).mapped().binding);
      }
    }
    memories_.erase(found);
  });
}

void BufferTracker::addOrdinaryStructure(VkAccelerationStructureKHR handle, VkDeviceAddress address) noexcept {
  edit([&] {
    if (address == 0 || structures_.contains(handle)) return;
    structures_[handle] = table_.insert(address, 1, kRangeOrdinary, 0, handleBits(handle));
  });
}

void BufferTracker::removeOrdinaryStructure(VkAccelerationStructureKHR handle) noexcept {
  edit([&] {
    if (const auto node = structures_.extract(handle)) table_.erase(node.mapped());
  });
}

bool BufferTracker::hasAddress(VkBuffer handle) {
  const std::lock_guard lock(mutex_);
  const auto found = buffers_.find(handle);
  return found != buffers_.end() && found->second.binding && (found->second.flags & kRangeSparse) == 0;
}

std::optional<BufferExtent> BufferTracker::bufferAt(VkDeviceAddress address, uint32_t usage) {
  const std::lock_guard lock(mutex_);
  if (!isComplete()) return std::nullopt;
  // No buffer has this much room, so the search goes on to the roomiest, which is the one that findings measure.
  const RangeMatch match = AddressTable::Reader(table_).findRange(address, UINT64_MAX, kRangeBuffer, usage, kAnyTime);
  if (match.fit == kFitNone) return std::nullopt;
  const auto handle = std::bit_cast<VkBuffer>(table_.objectOf(match.owner));
  const Buffer& buffer = buffers_.at(handle);
  return BufferExtent{handle, buffer.address, buffer.size};
}

}  // namespace clasp
