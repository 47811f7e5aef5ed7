#include "simulator/queues/backlog.h"

#include <algorithm>

namespace clasp::simulator {

void Backlog::promise(SemaphorePoint point) {
  const auto timeline = promised_.find(point.semaphore);
  if (timeline != promised_.end()) timeline->second = std::max(timeline->second, point.value);
}

bool Backlog::isReady(size_t queue, const BatchOrder& order, uint64_t number) const {
  return std::ranges::all_of(order.waits, [&](const SemaphorePoint& wait) {
    const auto timeline = promised_.find(wait.semaphore);
    if (timeline != promised_.end()) return timeline->second >= wait.value;
    // A binary semaphore's signal was submitted earlier, but may still be here.
    return std::ranges::none_of(held_[1 - queue], [&](const Held& other) {
      return other.number < number &&
             std::ranges::contains(other.order.signals, wait.semaphore, &SemaphorePoint::semaphore);
    });
  });
}

void Backlog::hold(size_t queue, BatchOrder order, std::function<VkResult()> submit) {
  held_[queue].push_back({count_++, std::move(order), std::move(submit)});
}

VkResult Backlog::release() {
  VkResult firstFailure = VK_SUCCESS;
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (size_t queue = 0; queue < held_.size(); ++queue) {
      std::deque<Held>& held = held_[queue];
      for (; !held.empty() && isReady(queue, held.front().order, held.front().number); held.pop_front()) {
        const VkResult result = held.front().submit();
        if (firstFailure == VK_SUCCESS) firstFailure = result;
        for (const SemaphorePoint& signal : held.front().order.signals) promise(signal);
        progressed = true;
      }
    }
  }
  return firstFailure;
}

}  // namespace clasp::simulator
