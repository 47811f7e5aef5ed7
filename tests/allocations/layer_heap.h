// Watches the validation layer's own allocations, by replacing the allocator for the whole process.
#pragma once

#include <cstdint>

namespace clasp::test {

/// While one lives, allocations by the layer on this thread are counted, and the chosen one fails.
class LayerHeap {
 public:
  explicit LayerHeap(int failing = 0);
  LayerHeap(const LayerHeap&) = delete;
  LayerHeap& operator=(const LayerHeap&) = delete;
  ~LayerHeap();

  bool hasFailed() const { return failing != 0 && allocations >= failing; }
  /// How many of the allocations that any LayerHeap counted have not been freed.
  static int live();

  const int failing;
  int allocations = 0;
};

}  // namespace clasp::test
