#include "track/addresses/buffer_tracker.h"

#include <algorithm>

#include "base/handle_map.h"

namespace clasp {
namespace {

uint32_t flagsOf(VkBufferUsageFlags2 usage) {
  const auto flagIf = [&](VkBufferUsageFlags2 bit, uint32_t flag) { return (usage & bit) != 0 ? flag : 0; };
  return flagIf(VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, kRangeBuffer) |
         flagIf(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, kUsageStorage) |
         flagIf(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, kUsageBuildInput) |
         flagIf(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, kUsageObjectStorage);
}

/// For counters that change only under the tracker's lock, and so need no locked instruction.
template <typename Integer>
Integer addTo(std::atomic<Integer>& counter, Integer amount) {
  const Integer sum = counter.load(std::memory_order_relaxed) + amount;
  counter.store(sum, std::memory_order_relaxed);
  return sum;
}

}  // namespace

void BufferTracker::giveUp() noexcept {
  complete_ = false;
  if (mirror_ != nullptr) mirror_->withdraw();
}

void BufferTracker::setMirror(TableObserver* mirror) {
  const std::lock_guard lock(mutex_);
  mirror_ = nullptr;
  table_.setObserver(mirror);
  mirror_ = mirror;
}

void BufferTracker::create(VkBuffer handle, VkDeviceSize size, VkBufferUsageFlags2 usage,
                           VkDeviceAddress address) noexcept {
  edit([&] {
    Buffer& buffer = buffers_[handle] = {size, flagsOf(usage)};
    if (address == 0) return;
    buffer.flags |= kRangeBuffer | kRangeSparse;
    pieces_.try_emplace(handle);
    bindAt(handle, buffer, address);
  });
}

void BufferTracker::bindAt(VkBuffer handle, Buffer& buffer, VkDeviceAddress address) {
  if (address == 0) return;
  Memory* memory = buffer.memory != VK_NULL_HANDLE ? &memories_[buffer.memory] : nullptr;
  buffer.address = address;
  bool mayAlias = true;
  if (memory != nullptr) {
    if (memory->uses.empty()) memory->reach = 0;
    mayAlias = buffer.offset < memory->reach;
    memory->reach = std::max(memory->reach, buffer.offset + buffer.size);
  }
  if ((buffer.flags & kUsageObjectStorage) != 0) {
    if (memory != nullptr) memory->objectBase = address - buffer.offset;
    if (mirror_ != nullptr && mayAlias) inheritFromAliases(handle, buffer);
  }
  buffer.binding = addBinding({handle, 0}, memory, {address, buffer.size, buffer.flags, clock()});
}

// Objects outlive their buffer wherever an alias still covers them. Of two ranges that overlap, one holds an end of the
// other, so it is enough to look at the ends of each as it comes and goes.

void BufferTracker::inheritFromAliases(VkBuffer handle, const Buffer& buffer) {
  const VkDeviceAddress end = buffer.address + buffer.size;
  for (const VkDeviceAddress probe : {buffer.address, end - 1}) {
    const RangeMatch alias =
        AddressTable::View(table_).findRange(probe, 1, kRangeBuffer | kRangeHeritage, 0, clock() - 1);
    if (alias.fit != kFitGood || alias.since == clock()) continue;
    const Range older = table_.rangeOf(alias.owner);
    addHeritage(handle, std::max(older.start, buffer.address), std::min(older.start + older.size, end), older.since);
    if (alias.room >= buffer.size && probe == buffer.address) return;
  }
}

void BufferTracker::bequeathToAlias(const Range& range) {
  const RangeMatch alias = AddressTable::View(table_).findRange(range.start, range.size, kRangeBuffer, 0, kAnyTime);
  if (alias.fit != kFitGood || alias.since <= range.since) return;
  addHeritage(std::bit_cast<VkBuffer>(table_.objectOf(alias.owner)), range.start, range.start + range.size,
              range.since);
}

void BufferTracker::addHeritage(VkBuffer heir, VkDeviceAddress start, VkDeviceAddress end, uint32_t since) {
  const uint32_t flags = (buffers_.at(heir).flags & ~kRangeBuffer) | kRangeHeritage;
  heritage_.emplace(heir, table_.insert(start, end - start, flags, since, handleBits(heir)));
}

uint32_t BufferTracker::advanceClock() noexcept {
  const std::lock_guard lock(mutex_);
  return tick();
}

uint32_t BufferTracker::tick() {
  const uint32_t now = addTo(clock_, 1U);
  if (mirror_ != nullptr) mirror_->set(&TableRoot::clock, now);
  return now;
}

void BufferTracker::noteRelease(uint32_t flags) {
  if (mirror_ == nullptr) return;
  const uint32_t now = tick();
  if ((flags & kUsageObjectStorage) == 0 && !objectsAnywhere_) return;
  lastRelease_.store(now, std::memory_order_relaxed);
  mirror_->set(&TableRoot::lastRelease, now);
}

BufferTracker::Binding BufferTracker::addBinding(Use use, Memory* memory, const Range& range) {
  Binding binding = {table_.insert(range.start, range.size, range.flags, range.since, handleBits(use.buffer)), memory};
  if (memory == nullptr) return binding;
  binding.use = memory->uses.insert(memory->uses.end(), use);
  countRange(range, 1);
  return binding;
}

void BufferTracker::removeBinding(const Binding& binding) {
  if (binding.memory != nullptr) {
    countRange(table_.rangeOf(binding.range), UINT64_MAX);
    binding.memory->uses.erase(binding.use);
  }
  table_.erase(binding.range);
}

void BufferTracker::countRange(const Range& range, uint64_t sign) {
  addTo(totals_.bytes, sign * range.size);
  if ((range.flags & kUsageObjectStorage) == 0) return;
  addTo(totals_.objectBytes, sign * range.size);
  addTo(totals_.objectRanges, sign);
  if ((range.flags & (kUsageBuildInput | kUsageStorage)) != 0) addTo(totals_.mixedRanges, sign);
}

void BufferTracker::release(VkBuffer handle, Buffer& buffer, Release cause) {
  if (!buffer.binding) return;
  const Range whole = table_.rangeOf(buffer.binding->range);
  const Memory* memory = buffer.binding->memory;
  removeBinding(*buffer.binding);
  buffer.binding.reset();
  while (const auto node = heritage_.extract(handle)) {
    const Range inherited = table_.rangeOf(node.mapped());
    table_.erase(node.mapped());
    bequeathToAlias(inherited);
  }
  const bool mayAlias = memory == nullptr || !memory->uses.empty();
  if (mirror_ != nullptr && mayAlias && (buffer.flags & kUsageObjectStorage) != 0) bequeathToAlias(whole);
  noteRelease(buffer.flags);
  addressesReleased({handle, buffer.address, buffer.size}, cause);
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
    for (auto& uses = found->second.uses; !uses.empty();) {
      const Use use = uses.front();
      Buffer& buffer = buffers_.at(use.buffer);
      if ((buffer.flags & kRangeSparse) == 0) {
        release(use.buffer, buffer, Release::kMemoryFreed);
      } else {
        removeBinding(pieces_.at(use.buffer).extract(use.offset).mapped().binding);
        noteRelease(buffer.flags);
      }
    }
    memories_.erase(found);
  });
}

std::optional<BufferExtent> BufferTracker::bufferAt(VkDeviceAddress address, uint32_t usage) {
  const std::lock_guard lock(mutex_);
  if (!isComplete()) return std::nullopt;
  // No buffer has this much room, so the search goes on to the roomiest, which is the one that findings measure.
  const RangeMatch match = AddressTable::View(table_).findRange(address, UINT64_MAX, kRangeBuffer, usage, kAnyTime);
  if (match.fit == kFitNone) return std::nullopt;
  const auto handle = std::bit_cast<VkBuffer>(table_.objectOf(match.owner));
  const Buffer& buffer = buffers_.at(handle);
  return BufferExtent{handle, buffer.address, buffer.size};
}

AddressRange BufferTracker::rangeOf(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size) {
  const std::lock_guard lock(mutex_);
  const auto found = buffers_.find(handle);
  if (!isComplete() || found == buffers_.end() || !found->second.binding || offset >= found->second.size) return {};
  return {found->second.address + offset, std::min(size, found->second.size - offset)};
}

AddressRange BufferTracker::whereObjectsMayBe(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size) {
  const std::lock_guard lock(mutex_);
  const auto found = buffers_.find(handle);
  if (!isComplete() || found == buffers_.end() || offset >= found->second.size) return {};
  const Buffer& buffer = found->second;
  size = std::min(size, buffer.size - offset);
  if (buffer.address != 0 && ((buffer.flags & kUsageObjectStorage) != 0 || objectsAnywhere_)) {
    return {buffer.address + offset, size};
  }
  // It may be an alias, with or without an address of its own.
  const auto memory = memories_.find(buffer.memory);
  if (memory == memories_.end() || memory->second.objectBase == 0) return {};
  const AddressRange range = {memory->second.objectBase + buffer.offset + offset, size};
  constexpr size_t kFewBuffers = 16;
  const auto holdsObjectsThere = [&](const Use& use) {
    const Buffer& other = buffers_.find(use.buffer)->second;
    return (other.flags & kUsageObjectStorage) != 0 && other.address < range.address + size &&
           range.address < other.address + other.size;
  };
  const auto& uses = memory->second.uses;
  const bool overlaps = uses.size() <= kFewBuffers
                            ? std::ranges::any_of(uses, holdsObjectsThere)
                            : mayHoldObjects(range.address) || mayHoldObjects(range.address + size - 1);
  return overlaps ? range : AddressRange{};
}

bool BufferTracker::mayHoldObjects(VkDeviceAddress address) {
  const RangeMatch match =
      AddressTable::Reader(table_).findRange(address, 1, kRangeBuffer, kUsageObjectStorage, kAnyTime);
  return match.fit != kFitNone && (!lacksUsage(match, kUsageObjectStorage) || objectsAnywhere_);
}

}  // namespace clasp
