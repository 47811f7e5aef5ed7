#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "gpu/gpu_memory.h"
#include "validation/device/protocol.h"

namespace clasp::validation {

/// Gives each TLAS a word of device memory, in which its builds note whether it holds cluster geometry.
class TopLevels {
 public:
  TopLevels(GpuMemory& memory, Context& context);

  /// Never fails: every TLAS that cannot have a word of its own shares one that always reads as unknown.
  uint32_t slotOf(uint64_t structure) noexcept;
  void remove(uint64_t structure) noexcept;

  /// For a TLAS that is written in a way that the device checks don't see. 0 stands for one without a KHR handle.
  void markUnknown(uint64_t structure) noexcept;
  void markCopy(uint64_t source, uint64_t destination) noexcept;

 private:
  void store(uint32_t slot, uint32_t state);

  Context& context_;
  GpuBlock states_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, uint32_t> slots_;
  std::vector<uint32_t> vacant_;
  uint32_t used_;
};

}  // namespace clasp::validation
