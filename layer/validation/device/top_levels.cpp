#include "validation/device/top_levels.h"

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

TopLevels::TopLevels(GpuMemory& memory, Context& context)
    : context_(context),
      states_(memory.allocate(Heap::kUpload, kMostTopLevels * sizeof(uint32_t))),
      used_(kSharedSlot + 1) {
  std::fill_n(states_.as<uint32_t>(), kMostTopLevels, kTopLevelUnbuilt);
  vacant_.reserve(kMostTopLevels);
  context.topLevels = states_.address();
  context.topLevelCount = used_;
}

uint32_t TopLevels::slotOf(uint64_t structure) noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto found = slots_.find(structure); found != slots_.end()) return found->second;
  if (vacant_.empty() && used_ < kMostTopLevels) {
    vacant_.push_back(used_++);
    std::atomic_ref(context_.topLevelCount).store(used_);
  }
  if (structure == 0 || vacant_.empty() || !attempt([&] { slots_[structure] = vacant_.back(); })) {
    store(kStraySlot, kTopLevelUnknown);
    return kSharedSlot;
  }
  vacant_.pop_back();
  return slots_.find(structure)->second;
}

void TopLevels::remove(uint64_t structure) noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto node = slots_.extract(structure)) {
    store(node.mapped(), kTopLevelUnbuilt);
    vacant_.push_back(node.mapped());
  }
}

void TopLevels::markUnknown(uint64_t structure) noexcept { store(slotOf(structure), kTopLevelUnknown); }

void TopLevels::markCopy(uint64_t source, uint64_t destination) noexcept {
  std::unique_lock lock(mutex_);
  const bool isTopLevel = slots_.contains(source);
  lock.unlock();
  if (isTopLevel) markUnknown(destination);
}

void TopLevels::store(uint32_t slot, uint32_t state) { std::atomic_ref(states_.as<uint32_t>()[slot]).store(state); }

}  // namespace clasp::validation
