#pragma once

#include <atomic>
#include <bitset>
#include <cstring>
#include <optional>

#include "gpu/gpu_memory.h"
#include "validation/engine/protocol.h"

namespace clasp::validation {

/// The host's end of the ring that shaders write findings to.
class FindingReader {
 public:
  explicit FindingReader(GpuMemory& memory) : block_(memory.allocate(Heap::kReadback, sizeof(FindingRing))) {
    std::memset(block_.as<std::byte>(), 0, sizeof(FindingRing));
  }

  VkDeviceAddress address() const { return block_.address(); }

  /// Visits each complete finding once. One that another queue is still writing does not hold back those after it.
  template <typename Visit>
  void read(Visit visit) {
    FindingRing& ring = *block_.as<FindingRing>();
    // After a device loss the memory may hold anything.
    const uint32_t waiting = std::min(loadFromDevice(ring.reserved) - consumed_, kRingFindings);
    if (waiting == 0) return;
    for (uint32_t ticket = consumed_; ticket != consumed_ + waiting; ++ticket) {
      const DeviceFinding finding = ring.findings[ticket % kRingFindings];
      if (visited_[ticket % kRingFindings] || finding.seal != sealOf(finding, ticket)) continue;
      visited_[ticket % kRingFindings] = true;
      if (finding.fault % (1U << kFaultBits) < kDeviceFaultCount) visit(finding);
    }
    while (visited_[consumed_ % kRingFindings]) visited_[consumed_++ % kRingFindings] = false;
    std::atomic_ref(ring.consumed).store(consumed_, std::memory_order_release);
  }

  /// Empty if later excerpts have replaced it.
  std::optional<Excerpt> excerpt(uint32_t ticket) const {
    Excerpt& shared = block_.as<FindingRing>()->excerpts[ticket % kRingExcerpts];
    const Excerpt copy = shared;
    return loadFromDevice(shared.ticket) == ticket && copy.count <= kExcerptWords ? std::optional(copy) : std::nullopt;
  }

 private:
  GpuBlock block_;
  uint32_t consumed_ = 0;
  std::bitset<kRingFindings> visited_;
};

}  // namespace clasp::validation
