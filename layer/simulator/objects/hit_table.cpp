#include "simulator/objects/hit_table.h"

#include <algorithm>
#include <bit>

namespace clasp::simulator {

GpuBlock HitTable::blankPage() {
  GpuBlock page = device.gpu->memory.allocate(Heap::kUpload, kPageSlots * sizeof(HitRecord));
  std::fill_n(page.as<HitRecord>(), kPageSlots, HitRecord{});
  return page;
}

void HitTable::makeRoot() {
  if (root_.address() != 0) return;
  blank_ = blankPage();
  root_ = device.gpu->memory.allocate(Heap::kUpload, (kPages + 1) * sizeof(VkDeviceAddress));
  std::fill_n(root_.as<VkDeviceAddress>(), kPages + 1, blank_.address());
}

VkDeviceAddress HitTable::rootAddress() {
  const std::lock_guard lock(mutex_);
  makeRoot();
  return root_.address();
}

HitRecord& HitTable::recordAt(uint32_t slot) {
  return pages_[(slot - kFirstSlot) >> kPageShift].as<HitRecord>()[slot % kPageSlots];
}

std::optional<uint32_t> HitTable::add(const HitRecord& record) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    const auto page = static_cast<uint32_t>(pages_.size());
    if (page == kPages) return std::nullopt;
    makeRoot();
    free_.reserve(size_t{std::bit_ceil(page + 1)} * kPageSlots);
    storeForDevice(root_.as<VkDeviceAddress>()[page], pages_.emplace_back(blankPage()).address());
    for (uint32_t i = kPageSlots; i-- != 0;) free_.push_back(kFirstSlot + page * kPageSlots + i);
  }
  const uint32_t slot = free_.back();
  free_.pop_back();
  recordAt(slot) = record;
  return slot;
}

void HitTable::remove(uint32_t slot) noexcept {
  const std::lock_guard lock(mutex_);
  recordAt(slot) = {};
  free_.push_back(slot);
}

}  // namespace clasp::simulator
