#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>

#include "simulator/queues/batch.h"

namespace clasp::simulator {

/// Merges two queues into one. A batch may wait for a value that nobody has submitted yet, and in the driver's queue it
/// would block the very batch that signals it. So it stays here, with all behind it, until its signals are on the way.
/// The caller locks.
class Backlog {
 public:
  void addTimeline(VkSemaphore semaphore, uint64_t value) { promised_[semaphore] = value; }
  void forget(VkSemaphore semaphore) { promised_.erase(semaphore); }
  void promise(SemaphorePoint point);

  bool isEmpty(size_t queue) const { return held_[queue].empty(); }
  /// Whether a new batch can go straight to the driver.
  bool admits(size_t queue, const BatchOrder& order) const { return isEmpty(queue) && isReady(queue, order, count_); }
  void hold(size_t queue, BatchOrder order, std::function<VkResult()> submit);
  /// Submits all that has become ready, and returns the first failure.
  VkResult release();

 private:
  struct Held {
    uint64_t number;
    BatchOrder order;
    std::function<VkResult()> submit;
  };

  bool isReady(size_t queue, const BatchOrder& order, uint64_t number) const;

  /// For each timeline, the highest value that the host has signalled or the driver has been told to.
  std::map<VkSemaphore, uint64_t> promised_;
  std::array<std::deque<Held>, 2> held_;
  uint64_t count_ = 0;
};

}  // namespace clasp::simulator
