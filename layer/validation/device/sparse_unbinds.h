#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "track/tracked_device.h"

namespace clasp::validation {

/// Finds out when queued sparse unbinds have happened. Until then a build may rightly use the memory or wrongly use
/// the hole, and the layer can neither read there nor complain.
class SparseUnbinds {
 public:
  explicit SparseUnbinds(ClusterDevice& device) : device_(device) {}
  SparseUnbinds(const SparseUnbinds&) = delete;
  SparseUnbinds& operator=(const SparseUnbinds&) = delete;
  ~SparseUnbinds();

  /// Makes the program's vkQueueBindSparse call, with a fence of the layer's own if it needs one and has none.
  VkResult bind(VkQueue queue, std::span<const VkBindSparseInfo> batches, VkFence fence);
  /// `waitedFor` are fences that the program is waiting for, and which therefore exist.
  void settle(std::span<const VkFence> waitedFor) noexcept;
  /// A null queue means all of them.
  void settleIdle(VkQueue queue) noexcept;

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

  template <typename IsDone>
  void settleIf(IsDone isDone);

  ClusterDevice& device_;
  std::mutex mutex_;
  std::list<Pending> pending_;
  std::atomic<bool> anyPending_{false};
  std::atomic<uint64_t> tickets_{0};
};

}  // namespace clasp::validation
