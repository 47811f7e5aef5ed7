#include "validation/engine/pipeline_traits.h"

namespace clasp::validation {

uint32_t Pipelines::traitsOfStage(const VkPipelineShaderStageCreateInfo& stage) const {
  const std::lock_guard lock(mutex_);
  const auto found = modules_.find(stage.module);
  return found != modules_.end() ? found->second.of(stage.pName) : 0;
}

void Pipelines::addModule(VkShaderModule module, ModuleTraits traits) {
  if (traits.common == 0 && traits.querying.empty()) return;
  const std::lock_guard lock(mutex_);
  modules_[module] = std::move(traits);
}

void Pipelines::removeModule(VkShaderModule module) {
  const std::lock_guard lock(mutex_);
  modules_.erase(module);
}

void Pipelines::add(const VkPipeline* created, std::span<const uint32_t> traits) {
  for (size_t i = 0; i < traits.size(); ++i) {
    if (created[i] != VK_NULL_HANDLE && traits[i] != 0) pipelines_.insert(handleBits(created[i]), traits[i]);
  }
}

void Pipelines::defer(VkDeferredOperationKHR operation, const VkPipeline* created, std::vector<uint32_t> traits) {
  const std::lock_guard lock(mutex_);
  deferred_[operation] = {created, std::move(traits)};
}

/// The lock also holds back other threads that saw the completion, and might then free the program's array.
void Pipelines::complete(VkDeferredOperationKHR operation) {
  const std::lock_guard lock(mutex_);
  if (const auto node = deferred_.extract(operation)) add(node.mapped().first, node.mapped().second);
}

}  // namespace clasp::validation
