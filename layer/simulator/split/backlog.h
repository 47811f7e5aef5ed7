// Queue operations that the program has made and the driver has not yet seen.
//
// A split command buffer needs the host to wait for its first half, which may itself wait for something that the
// program does after vkQueueSubmit returns. So a thread for each queue does the waiting, and what follows queues up.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <thread>

#include "simulator/split/kept.h"
#include "simulator/split/lane.h"

namespace clasp::simulator {

struct SemaphoreUse {
  VkSemaphore semaphore;
  /// Empty for a binary semaphore.
  std::optional<uint64_t> value;
  bool operator==(const SemaphoreUse&) const = default;
};

/// One batch of a submit or of a sparse bind.
struct QueueOperation {
  /// Throws on failure.
  std::function<void(Lane&)> issue;
  Kept kept;
  std::vector<SemaphoreUse> waits;
  std::vector<SemaphoreUse> signals;
  VkFence fence = VK_NULL_HANDLE;
  uint64_t number = 0;

  /// Whether the driver must see `earlier` first, even though it is for another queue.
  bool follows(const QueueOperation& earlier) const;
};

class Deferrals {
 public:
  using Filter = std::function<bool(VkQueue, const QueueOperation&)>;

  Deferrals(SimulatedDevice& device, const DeviceDispatch& driver) : device_(device), driver_(driver) {}
  Deferrals(const Deferrals&) = delete;
  Deferrals& operator=(const Deferrals&) = delete;
  ~Deferrals() { stop(); }

  bool isEmpty() const { return size_ == 0; }
  /// An operation that fails can no longer tell its caller, so it loses the device.
  bool hasFailed() const { return failed_; }
  bool has(const Filter& filter);
  /// Takes all of the operations, or throws and takes none.
  void add(VkQueue queue, std::list<QueueOperation> operations);
  /// Waits until the driver has seen each operation that passes the filter. False if the time ran out.
  bool waitUntilIssued(const Filter& filter, uint64_t nanoseconds = UINT64_MAX);
  /// Returns once calls into the driver that are under way have. A program that has seen work finish may destroy it.
  void letCallsReturn();
  void stop() noexcept;

 private:
  struct Worker {
    Worker(SimulatedDevice& device, const DeviceDispatch& driver, VkQueue handle)
        : queue(handle), lane(device, driver, handle) {}
    VkQueue queue;
    Lane lane;
    /// The first stays here until it has been issued.
    std::list<QueueOperation> operations;
    std::thread thread;
  };

  bool hasLocked(const Filter& filter) const;
  void work(Worker& worker);

  SimulatedDevice& device_;
  const DeviceDispatch& driver_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Worker> workers_;
  uint64_t added_ = 0;
  bool stopping_ = false;
  std::atomic<size_t> size_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace clasp::simulator
