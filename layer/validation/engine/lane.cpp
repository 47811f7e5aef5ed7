#include "validation/engine/lane.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp::validation {

void Lane::add(const Execution& execution) {
  executions_.push_back(execution);
  ++unconfirmed_;
}

void Lane::popFinished() {
  if (2 * ++finished_ < executions_.size()) return;
  executions_.erase(executions_.begin(), executions_.begin() + static_cast<ptrdiff_t>(std::exchange(finished_, 0)));
}

void Lane::removeUnconfirmed() {
  executions_.erase(executions_.end() - std::ssize(unconfirmed()), executions_.end());
  unconfirmed_ = 0;
}

bool Lane::equip(GpuMemory& memory, VkDeviceSize mostScratch) noexcept {
  const auto isUnused = [&](const Retired& old) { return old.lastUser < pending().front().submission; };
  if (std::erase_if(retired_, isUnused) != 0) memory.trim();
  if (work_.size() == 0 && !attempt([&] { work_ = memory.allocate(Heap::kDevice, sizeof(Work)); })) return false;

  VkDeviceSize wanted = 0;
  for (const Execution& execution : unconfirmed()) wanted = std::max(wanted, execution.demand.scratchBytes);
  if (std::min(wanted, mostScratch) > scratch_.size()) {
    // By a good step, so that slowly rising maxima do not each need an allocation.
    growScratch(memory, std::min(std::max(wanted, scratch_.size() + scratch_.size() / 2), mostScratch));
  }
  for (const Execution& execution : unconfirmed()) {
    if (execution.owner->contended) continue;
    Command& command = *execution.command().arguments;
    std::atomic_ref(command.work).store(work_.address(), std::memory_order_relaxed);
    std::atomic_ref(command.scratch).store(scratch_.address(), std::memory_order_relaxed);
    std::atomic_ref(command.idle).store(0, std::memory_order_relaxed);
    storeForDevice(command.scratchBytes, scratch_.size());
  }
  return true;
}

void Lane::growScratch(GpuMemory& memory, VkDeviceSize bytes) noexcept {
  constexpr VkDeviceSize kUnit = VkDeviceSize{256} << 10;
  if (!attempt([&] { retired_.reserve(retired_.size() + 1); })) return;
  const size_t earlier = pending().size() - unconfirmed().size();
  if (earlier == 0) {
    scratch_ = {};
    memory.trim();
  }
  GpuBlock larger = memory.allocateUpTo(bytes, scratch_.size(), kUnit);
  if (larger.size() == 0) return;
  std::swap(scratch_, larger);
  if (earlier != 0) retired_.push_back({std::move(larger), pending()[earlier - 1].submission});
}

}  // namespace clasp::validation
