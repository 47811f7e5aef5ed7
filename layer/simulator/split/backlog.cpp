#include "simulator/split/backlog.h"

#include <algorithm>

namespace clasp::simulator {

bool QueueOperation::follows(const QueueOperation& earlier) const {
  const auto isSignalled = [&](const SemaphoreUse& wait) { return std::ranges::contains(earlier.signals, wait); };
  const auto isReused = [&](const SemaphoreUse& signal) {
    return !signal.value && std::ranges::contains(earlier.waits, signal);
  };
  return std::ranges::any_of(waits, isSignalled) || std::ranges::any_of(signals, isReused);
}

bool Deferrals::hasLocked(const Filter& filter) const {
  return std::ranges::any_of(workers_, [&](const Worker& worker) {
    return std::ranges::any_of(worker.operations, [&](const auto& each) { return filter(worker.queue, each); });
  });
}

bool Deferrals::has(const Filter& filter) {
  if (isEmpty()) return false;
  const std::lock_guard lock(mutex_);
  return hasLocked(filter);
}

void Deferrals::add(VkQueue queue, std::list<QueueOperation> operations) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(workers_, queue, &Worker::queue);
  Worker& worker = found != workers_.end() ? *found : workers_.emplace_back(device_, driver_, queue);
  if (!worker.thread.joinable()) worker.thread = std::thread([this, &worker] { work(worker); });
  for (QueueOperation& operation : operations) operation.number = ++added_;
  size_ += operations.size();
  worker.operations.splice(worker.operations.end(), operations);
  changed_.notify_all();
}

void Deferrals::work(Worker& worker) {
  const Filter holdsUpNext = [&worker](VkQueue /*queue*/, const QueueOperation& other) {
    const QueueOperation& next = worker.operations.front();
    return other.number < next.number && next.follows(other);
  };
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return stopping_ || (!worker.operations.empty() && !hasLocked(holdsUpNext)); });
    if (stopping_) return;
    const QueueOperation& operation = worker.operations.front();
    lock.unlock();
    if (!failed_ && !attempt([&] { operation.issue(worker.lane); }) && !worker.lane.abandoned) {
      device_.sayOnce("work that was submitted with or after a TLAS build has failed, so the device is lost");
      failed_ = true;
    }
    lock.lock();
    worker.operations.pop_front();
    --size_;
    changed_.notify_all();
  }
}

bool Deferrals::waitUntilIssued(const Filter& filter, uint64_t nanoseconds) {
  if (isEmpty()) return true;
  constexpr uint64_t kForever = uint64_t{1} << 60;  // 36 years, which the clock can still add to the present.
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, std::chrono::nanoseconds(std::min(nanoseconds, kForever)),
                           [&] { return !hasLocked(filter); });
}

void Deferrals::letCallsReturn() {
  for (size_t i = 0; !isEmpty(); ++i) {
    std::unique_lock lock(mutex_);
    if (i == workers_.size()) return;
    std::mutex& issuing = workers_[i].lane.issuing;
    lock.unlock();
    const std::lock_guard returned(issuing);
  }
}

void Deferrals::stop() noexcept {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (Worker& worker : workers_) worker.lane.abandoned = true;
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
}

}  // namespace clasp::simulator
