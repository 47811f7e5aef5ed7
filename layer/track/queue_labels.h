#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "track/labels.h"

namespace clasp {

/// The debug labels of a device's queues.
class QueueLabels {
 public:
  /// Newest first. It never changes, so submitted work can keep the one that it was given. Null if there are none.
  using Stack = std::shared_ptr<const std::vector<Label>>;

  void begin(VkQueue queue, const VkDebugUtilsLabelEXT& label) noexcept { edit(queue, &label, false); }
  void insert(VkQueue queue, const VkDebugUtilsLabelEXT& label) noexcept { edit(queue, &label, true); }
  void end(VkQueue queue) noexcept { edit(queue, nullptr, false); }
  Stack of(VkQueue queue) noexcept;

 private:
  struct State {
    Stack stack;
    bool newestIsInserted = false;
  };

  void edit(VkQueue queue, const VkDebugUtilsLabelEXT* added, bool inserts) noexcept;

  std::atomic<bool> any_{false};
  std::mutex mutex_;
  std::map<VkQueue, State> queues_;
};

}  // namespace clasp
