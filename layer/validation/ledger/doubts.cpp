#include "validation/ledger/doubts.h"

#include <algorithm>

#include "gpu/gpu_memory.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

constexpr uint32_t kForever = UINT32_MAX;

}  // namespace

void Unseen::add(AddressRange range) {
  const auto holdsIt = [&](AddressRange other) {
    return range.size <= other.size && range.address - other.address <= other.size - range.size;
  };
  if (range.size == 0 || std::ranges::any_of(ranges(), holdsIt)) return;
  if (count_ == ranges_.size()) {
    ranges_.back() = kAnywhere;
  } else {
    ranges_[count_++] = range;
  }
}

void Unseen::add(const Unseen& other) {
  for (const AddressRange range : other.ranges()) add(range);
}

void HostDoubts::open(VkQueue queue, const Unseen& unseen, uint64_t submission) noexcept {
  const std::lock_guard lock(mutex_);
  mark(unseen, kForever);
  // With no memory to note it, the doubt just stays.
  attempt([&] {
    const auto found = std::ranges::find(open_, queue, &Open::queue);
    Open& doubt = found != open_.end() ? *found : open_.emplace_back(queue);
    doubt.unseen.add(unseen);
    doubt = {queue, doubt.unseen, submission, VK_NULL_HANDLE, true};
    anyOpen_ = true;
  });
}

void HostDoubts::noteFence(VkQueue queue, VkFence fence) noexcept {
  if (!anyOpen_ || fence == VK_NULL_HANDLE) return;
  const std::lock_guard lock(mutex_);
  for (Open& doubt : open_) {
    if (doubt.queue == queue && std::exchange(doubt.awaitsFence, false)) doubt.fence = fence;
  }
}

void HostDoubts::closeBefore(VkQueue queue, uint64_t submission) noexcept {
  closeIf([&](const Open& doubt) { return doubt.queue == queue && doubt.submission < submission; });
}

void HostDoubts::close(const Wait& wait) noexcept {
  closeIf([&](const Open& doubt) {
    if (doubt.queue == VK_NULL_HANDLE) return false;
    return wait.showsIdle(doubt.queue) || (std::ranges::contains(wait.fences, doubt.fence) &&
                                           device_.vk.GetFenceStatus(device_.handle, doubt.fence) == VK_SUCCESS);
  });
}

void HostDoubts::addFinished(AddressRange range) noexcept {
  Unseen unseen;
  unseen.add(range);
  const std::lock_guard lock(mutex_);
  markFinished(unseen);
}

template <typename Predicate>
void HostDoubts::closeIf(Predicate isOver) {
  if (!anyOpen_) return;
  const std::lock_guard lock(mutex_);
  for (auto doubt = open_.begin(); doubt != open_.end();) {
    if (!isOver(*doubt)) {
      ++doubt;
      continue;
    }
    const Unseen unseen = doubt->unseen;
    doubt = open_.erase(doubt);
    markFinished(unseen);
  }
  anyOpen_ = !open_.empty();
}

void HostDoubts::markFinished(const Unseen& unseen) {
  mark(unseen, device_.buffers.advanceClock());
  for (const Open& doubt : open_) mark(doubt.unseen, kForever);
}

void HostDoubts::mark(const Unseen& unseen, uint32_t until) {
  for (const auto [address, size] : unseen.ranges()) {
    if (size >> kDoubtCellShift >= kDoubtCells / 2) {
      storeForDevice(shared_.everywhere, until);
      continue;
    }
    for (uint64_t cell = address >> kDoubtCellShift; cell <= (address + size - 1) >> kDoubtCellShift; ++cell) {
      std::atomic_ref(shared_.cells[cell % kDoubtCells]).store(until, std::memory_order_relaxed);
    }
  }
  storeForDevice(shared_.latest, until);
}

}  // namespace clasp::validation
