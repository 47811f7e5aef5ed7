#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/handle_map.h"

namespace clasp::validation {

// What the layer knows of a shader module or a ray tracing pipeline. A pipeline with no traits is unknown.
inline constexpr uint32_t kTracesRays = 1;
inline constexpr uint32_t kPipelineKnown = 2;
inline constexpr uint32_t kHasClusterStructure = 4;
inline constexpr uint32_t kAllowsClusters = 8;

/// The traits of shader modules and ray tracing pipelines.
class Pipelines {
 public:
  uint32_t traitsOf(VkPipeline pipeline) const { return pipelines_.find(handleBits(pipeline)); }
  uint32_t traitsOfModule(VkShaderModule module) const { return modules_.find(handleBits(module)); }

  void addModule(VkShaderModule module, uint32_t traits) {
    if (traits != 0) modules_.insert(handleBits(module), traits);
  }
  void removeModule(VkShaderModule module) { modules_.erase(handleBits(module)); }
  void add(const VkPipeline* created, std::span<const uint32_t> traits);
  void remove(VkPipeline pipeline) { pipelines_.erase(handleBits(pipeline)); }

  /// A deferred creation writes its handles only when it completes.
  void defer(VkDeferredOperationKHR operation, const VkPipeline* created, std::vector<uint32_t> traits);
  void complete(VkDeferredOperationKHR operation);

 private:
  HandleMap<uint32_t> modules_;
  HandleMap<uint32_t> pipelines_;
  std::mutex mutex_;
  std::unordered_map<VkDeferredOperationKHR, std::pair<const VkPipeline*, std::vector<uint32_t>>> deferred_;
};

}  // namespace clasp::validation
