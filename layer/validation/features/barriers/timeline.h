#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/node_pool.h"
#include "validation/features/barriers/stages.h"

namespace clasp::validation {

inline constexpr size_t kMostQueues = 8;

/// What is ordered before some point. Commands are numbered as they are submitted, and a dependency that takes in one
/// takes in all before it at its queue and stage, so one number for each of those is enough.
struct Clock {
  /// After a queue's stages comes what the order would be if every dependency named all of them.
  static constexpr size_t kAnyStage = kCommandStages;
  /// Whatever is submitted until a semaphore that has been waited for is signalled.
  static constexpr uint64_t kFuture = UINT64_MAX;

  std::array<std::array<uint64_t, kCommandStages + 1>, kMostQueues> upTo{};
};

struct Dependency {
  Stages sources;
  Stages destinations;
  bool operator==(const Dependency&) const = default;
};

/// The order that the program's own synchronisation gives its commands. Wherever it is in doubt, it assumes order.
class Timeline {
 public:
  /// Queues beyond kMostQueues share the last place, and so count as one.
  explicit Timeline(size_t queues) : queueCount_(std::clamp<size_t>(queues, 1, kMostQueues)) {}

  size_t queueCount() const { return queueCount_; }
  size_t queuesInUse() const { return handles_.size(); }
  /// Returns the queue's index.
  size_t beginSubmit(VkQueue handle);
  uint64_t now() const { return now_; }
  uint64_t next() { return ++now_; }
  void copyBefore(size_t queue, Stage stage, Clock& clock) const;
  const Clock& host() const { return host_; }

  /// They take effect together, so none chains with another.
  void barrier(size_t queue, std::span<const Dependency> dependencies);
  void setEvent(size_t queue, uint64_t event, Stages sources);
  void waitEvent(size_t queue, uint64_t event, Stages destinations);
  void signalFence(size_t queue, uint64_t fence);

  void createSemaphore(uint64_t semaphore, bool counts, uint64_t initial);
  /// Both take the clock of whoever waits or signals.
  void waitSemaphore(uint64_t semaphore, uint64_t value, Clock& clock);
  void signalSemaphore(uint64_t semaphore, uint64_t value, const Clock& clock);
  Clock capture(size_t queue, Stages sources) const;
  void apply(size_t queue, Stages destinations, const Clock& clock);

  /// For an event, a fence or a swapchain's image.
  void store(uint64_t object, const Clock& clock) { stored_[object] = clock; }
  /// Empty if nothing was stored.
  Clock stored(uint64_t object) const;
  void forget(uint64_t object);

  void hostWaits(const Clock& clock) { join(host_, clock); }
  void hostWaitsForSemaphore(uint64_t semaphore, uint64_t value);
  void hostWaitsForQueue(VkQueue handle);
  Clock everything() const;

  /// Waits that were submitted before their signals.
  struct EarlyWait {
    uint64_t semaphore;
    uint64_t value;
    bool isMet;
  };
  std::vector<EarlyWait> earlyWaits;
  /// Once all of those are met: gives kFuture its value in every clock that the timeline holds.
  void settle();
  void settle(Clock& clock) const;

 private:
  struct Signal {
    uint64_t value;
    Clock clock;
  };

  struct Semaphore {
    bool counts = false;
    uint64_t initial = 0;
    /// The latest, in order of value.
    std::vector<Signal> signals;
  };

  struct Queue {
    std::array<Clock, kStageCount> before;
  };

  void join(Clock& clock, const Clock& other) const;
  void captureInto(Clock& clock, size_t queue, Stages sources) const;

  const size_t queueCount_;
  uint64_t now_ = 0;
  std::vector<VkQueue> handles_;
  std::array<Queue, kMostQueues> queues_;
  std::array<Clock, kStageCount> captured_;
  Clock host_;
  // Nodes are recycled, for programs that make a fence for each submit.
  NodePool pool_;
  std::pmr::unordered_map<uint64_t, Clock> stored_{&pool_};
  std::unordered_map<uint64_t, Semaphore> semaphores_;
};

}  // namespace clasp::validation
