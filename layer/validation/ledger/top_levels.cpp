#include "validation/ledger/top_levels.h"

#include <algorithm>
#include <atomic>

#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

/// Marks that some TLAS has no slot. No build writes to it.
constexpr uint32_t kStraySlot = 0;
/// Where the builds of such TLAS write.
constexpr uint32_t kSharedSlot = 1;

}  // namespace

TopLevelTable& TopLevels::table() {
  if (table_.size() == 0) {
    vacant_.reserve(kMostTopLevels);
    table_ = memory_.allocate(Heap::kUpload, sizeof(TopLevelTable));
    store(kStraySlot, anyStray_ ? kTopLevelUnknown : kTopLevelUnbuilt);
    store(kSharedSlot, kTopLevelUnbuilt);
    table_.as<TopLevelTable>()->used = used_ = kSharedSlot + 1;
  }
  return *table_.as<TopLevelTable>();
}

VkDeviceAddress TopLevels::address() {
  const std::lock_guard lock(mutex_);
  table();
  return table_.address();
}

uint32_t TopLevels::slotOf(uint64_t structure, uint32_t instances) {
  const std::lock_guard lock(mutex_);
  TopLevelTable& shared = table();
  if (!slots_.contains(structure)) {
    if (vacant_.empty() && used_ < kMostTopLevels) {
      store(used_, kTopLevelUnbuilt);
      vacant_.push_back(used_++);
      storeForDevice(shared.used, used_);
    }
    if (structure == 0 || vacant_.empty()) {
      store(kStraySlot, kTopLevelUnknown);
      return kSharedSlot;
    }
    slots_[structure] = {vacant_.back()};
    vacant_.pop_back();
  }
  Slot& slot = slots_.at(structure);
  if (instances > slot.instances) instances_ += instances - std::exchange(slot.instances, instances);
  return slot.index;
}

void TopLevels::remove(uint64_t structure) noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto node = slots_.extract(structure)) vacate(node.mapped());
}

void TopLevels::removePartitioned(VkDeviceAddress start, VkDeviceSize bytes) noexcept {
  const std::lock_guard lock(mutex_);
  for (auto each = slots_.upper_bound(start); each != slots_.end() && each->first <= start + bytes;) {
    if (each->first % 2 == 0) {
      ++each;
      continue;
    }
    vacate(each->second);
    each = slots_.erase(each);
  }
}

void TopLevels::vacate(const Slot& slot) {
  store(slot.index, kTopLevelUnbuilt);
  vacant_.push_back(slot.index);
  instances_ -= slot.instances;
}

void TopLevels::markUnknown(uint64_t structure) noexcept {
  if (attempt([&] { store(slotOf(structure, 0), kTopLevelUnknown); })) return;
  const std::lock_guard lock(mutex_);
  anyStray_ = true;
  if (table_.size() != 0) store(kStraySlot, kTopLevelUnknown);
}

void TopLevels::markCopy(uint64_t source, uint64_t destination) noexcept {
  std::unique_lock lock(mutex_);
  const bool isTopLevel = slots_.contains(source);
  lock.unlock();
  if (isTopLevel) markUnknown(destination);
}

void TopLevels::store(uint32_t slot, uint32_t content) {
  TopLevel& known = table_.as<TopLevelTable>()->slots[slot];
  for (uint32_t* word : {&known.scale, &known.verdicts, &known.newestWriter, &known.builder}) storeForDevice(*word, 0);
  storeForDevice(known.content, content);
}

}  // namespace clasp::validation
