#pragma once

#include <vector>

#include "validation/engine/execution.h"

namespace clasp::validation {

/// The checks that are pending on one queue, and the memory that they take turns to use.
class Lane {
 public:
  explicit Lane(VkQueue owner) : queue(owner) {}

  /// In the order that they will finish.
  std::span<Execution> pending() { return std::span(executions_).subspan(finished_); }
  /// Those of the submit that is under way.
  std::span<Execution> unconfirmed() { return pending().last(std::min(unconfirmed_, pending().size())); }

  void add(const Execution& execution);
  void popFinished();
  template <typename Predicate>
  void removeIf(Predicate matches) {
    const auto first = executions_.begin() + static_cast<ptrdiff_t>(finished_);
    executions_.erase(std::remove_if(first, executions_.end(), matches), executions_.end());
  }
  void beginSubmit() { unconfirmed_ = 0; }
  void removeUnconfirmed();

  /// Gives the unconfirmed executions their memory. False if there is none, so that they will check nothing.
  bool equip(GpuMemory& memory, VkDeviceSize mostScratch) noexcept;

  VkQueue queue;
  /// A submit has begun to add executions.
  bool submitting = false;

 private:
  struct Retired {
    GpuBlock scratch;
    uint64_t lastUser;  // As Execution::submission.
  };

  void growScratch(GpuMemory& memory, VkDeviceSize bytes) noexcept;

  std::vector<Execution> executions_;
  size_t finished_ = 0;
  size_t unconfirmed_ = 0;
  GpuBlock work_;
  GpuBlock scratch_;
  std::vector<Retired> retired_;
};

}  // namespace clasp::validation
