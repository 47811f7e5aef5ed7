#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "track/queues/queue_events.h"

namespace clasp {

/// Finds out when queued sparse unbinds have happened. Until then a build may rightly use the memory or wrongly use
/// the hole, and the layer can neither read there nor complain.
class SparseUnbinds : public Feature<SparseUnbinds, TrackedDevice> {
 public:
  explicit SparseUnbinds(TrackedDevice& host);
  ~SparseUnbinds() override;

  /// Makes the program's vkQueueBindSparse call, with a fence of the layer's own if it needs one and has none.
  VkResult bind(VkQueue queue, std::span<const VkBindSparseInfo> batches, VkFence fence);

 private:
  struct Hole {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceSize size;
  };

  struct Pending {
    uint64_t ticket;
    VkQueue queue;
    VkFence fence;
    bool ownsFence;
    std::vector<Hole> holes;
  };

  void settle(const Wait& wait) noexcept;

  std::mutex mutex_;
  std::list<Pending> pending_;
  std::atomic<bool> anyPending_{false};
  std::atomic<uint64_t> tickets_{0};
};

}  // namespace clasp
