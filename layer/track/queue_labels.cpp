#include "track/queue_labels.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp {

QueueLabels::Stack QueueLabels::of(VkQueue queue) noexcept {
  if (!any_.load(std::memory_order_relaxed)) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto found = queues_.find(queue);
  return found != queues_.end() ? found->second.stack : nullptr;
}

void QueueLabels::edit(VkQueue queue, const VkDebugUtilsLabelEXT* added, bool inserts) noexcept {
  // A program that never ends its regions would otherwise make each edit slower than the last.
  constexpr size_t kDeepest = 64;
  any_ = true;
  const std::lock_guard lock(mutex_);
  attempt([&] {
    State& state = queues_[queue];
    std::vector<Label> labels;
    if (added != nullptr) {
      labels.push_back({added->pLabelName != nullptr ? added->pLabelName : "", std::to_array(added->color)});
    }
    // An inserted label lasts only until the next label command.
    const size_t ended = (state.newestIsInserted ? 1U : 0U) + (added == nullptr ? 1U : 0U);
    for (size_t i = ended; state.stack && i < std::min(state.stack->size(), kDeepest); ++i) {
      labels.push_back((*state.stack)[i]);
    }
    state = {labels.empty() ? nullptr : std::make_shared<const std::vector<Label>>(std::move(labels)), inserts};
  });
}

}  // namespace clasp
