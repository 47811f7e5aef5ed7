#pragma once

#include <list>

#include "gpu/injection.h"

namespace clasp::validation {

/// Runs sweep.comp in a submit of its own, which waits for nothing but the queue's earlier checks.
class Sweeper {
 public:
  Sweeper(TrackedDevice& device, VkDeviceAddress ledger) : device_(device), ledger_(ledger) {}
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper();

  /// Only inside a submit to the queue, which the program synchronises. Throws on failure.
  void submit(VkQueue queue, uint32_t family);

 private:
  struct Recording {
    VkQueue queue;
    VkCommandPool pool = VK_NULL_HANDLE;
    /// Null until it is complete.
    VkCommandBuffer commands = VK_NULL_HANDLE;
    std::array<GpuBlock, 3> arguments;
  };

  void record(Recording& recording, uint32_t family);

  TrackedDevice& device_;
  VkDeviceAddress ledger_;
  std::list<Recording> recordings_;
};

}  // namespace clasp::validation
