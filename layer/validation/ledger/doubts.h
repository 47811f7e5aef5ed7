#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "track/queues/queue_events.h"
#include "validation/ledger/layout.h"

namespace clasp::validation {

/// Where commands that the layer cannot check may write objects. It has a fixed size, however many there are.
class Unseen {
 public:
  static constexpr AddressRange kAnywhere = {0, UINT64_MAX};

  static Unseen anywhere() {
    Unseen all;
    all.add(kAnywhere);
    return all;
  }

  void add(AddressRange range);
  void add(const Unseen& other);
  std::span<const AddressRange> ranges() const { return std::span(ranges_).first(count_); }

 private:
  std::array<AddressRange, 8> ranges_;
  size_t count_ = 0;
};

/// The host's part of the ledger's doubt. Memory is in doubt from when an unseen command is submitted until it is known
/// to have finished; what the ledger learns about it after that is certain again.
class HostDoubts {
 public:
  HostDoubts(TrackedDevice& device, Doubts& shared) : device_(device), shared_(shared) {}

  /// `submission` is as in Execution: a later one that finishes on the queue shows that these have.
  void open(VkQueue queue, const Unseen& unseen, uint64_t submission) noexcept;
  /// The fence of the submit that has just opened doubts on the queue, if it did.
  void noteFence(VkQueue queue, VkFence fence) noexcept;
  void closeBefore(VkQueue queue, uint64_t submission) noexcept;
  void close(const Wait& wait) noexcept;
  /// For a command whose submission the layer will never see.
  void openForever() noexcept { open(VK_NULL_HANDLE, Unseen::anywhere(), UINT64_MAX); }
  /// For work that is already over.
  void addFinished(AddressRange range) noexcept;

 private:
  struct Open {
    VkQueue queue;
    Unseen unseen;
    uint64_t submission;
    VkFence fence;
    bool awaitsFence;
  };

  template <typename Predicate>
  void closeIf(Predicate isOver);
  void mark(const Unseen& unseen, uint32_t until);
  void markFinished(const Unseen& unseen);

  TrackedDevice& device_;
  Doubts& shared_;
  std::mutex mutex_;
  /// At most one for each queue.
  std::vector<Open> open_;
  std::atomic<bool> anyOpen_{false};
};

}  // namespace clasp::validation
