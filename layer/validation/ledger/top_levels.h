#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "gpu/gpu_memory.h"
#include "validation/ledger/top_level_table.h"

namespace clasp::validation {

/// Gives each TLAS a slot in device memory, in which its builds note what it holds.
class TopLevels {
 public:
  explicit TopLevels(GpuMemory& memory) : memory_(memory) {}

  /// The table is made on first use, so these two throw if there is no memory for it.
  VkDeviceAddress address();
  /// `structure` is a KHR handle, or a partitioned TLAS's address plus 1.
  /// Every TLAS that cannot have a slot of its own shares one that always reads as unknown.
  uint32_t slotOf(uint64_t structure, uint32_t instances);
  void remove(uint64_t structure) noexcept;
  void removePartitioned(VkDeviceAddress start, VkDeviceSize bytes) noexcept;

  /// For a TLAS that is written in a way that the device checks don't see. 0 stands for one without a KHR handle.
  void markUnknown(uint64_t structure) noexcept;
  void markCopy(uint64_t source, uint64_t destination) noexcept;

  /// The sum, over the live TLAS, of the most instances that each has been built with.
  uint64_t instances() const { return instances_; }

 private:
  struct Slot {
    uint32_t index;
    uint32_t instances;
  };

  TopLevelTable& table();
  void vacate(const Slot& slot);
  void store(uint32_t slot, uint32_t content);

  GpuMemory& memory_;
  std::mutex mutex_;
  GpuBlock table_;
  std::map<uint64_t, Slot> slots_;
  std::vector<uint32_t> vacant_;
  uint32_t used_ = 0;
  bool anyStray_ = false;
  std::atomic<uint64_t> instances_{0};
};

}  // namespace clasp::validation
