#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/handle_map.h"

namespace clasp::validation {

// What the layer knows of a shader module, a shader object or a pipeline. A pipeline with no traits is unknown.
inline constexpr uint32_t kTracesRays = 1;
inline constexpr uint32_t kPipelineKnown = 2;
inline constexpr uint32_t kHasClusterStructure = 4;
inline constexpr uint32_t kAllowsClusters = 8;
inline constexpr uint32_t kQueriesRays = 16;

struct ModuleTraits {
  /// A module may hold unrelated shaders, of which only some make ray queries.
  uint32_t of(const char* entryPoint) const {
    return common | (entryPoint != nullptr && std::ranges::contains(querying, entryPoint) ? kQueriesRays : 0);
  }

  uint32_t common = 0;
  std::vector<std::string> querying;
};

/// The traits of shader modules, shader objects and pipelines.
class Pipelines {
 public:
  uint32_t traitsOf(VkPipeline pipeline) const { return pipelines_.find(handleBits(pipeline)); }
  uint32_t traitsOfShader(VkShaderEXT shader) const { return shaders_.find(handleBits(shader)); }
  uint32_t traitsOfStage(const VkPipelineShaderStageCreateInfo& stage) const;

  void addModule(VkShaderModule module, ModuleTraits traits);
  void removeModule(VkShaderModule module);
  void addShader(VkShaderEXT shader, uint32_t traits) {
    if (shader != VK_NULL_HANDLE && traits != 0) shaders_.insert(handleBits(shader), traits);
  }
  void removeShader(VkShaderEXT shader) { shaders_.erase(handleBits(shader)); }
  void add(const VkPipeline* created, std::span<const uint32_t> traits);
  void remove(VkPipeline pipeline) { pipelines_.erase(handleBits(pipeline)); }

  /// A deferred creation writes its handles only when it completes.
  void defer(VkDeferredOperationKHR operation, const VkPipeline* created, std::vector<uint32_t> traits);
  void complete(VkDeferredOperationKHR operation);

 private:
  HandleMap<uint32_t> shaders_;
  HandleMap<uint32_t> pipelines_;
  mutable std::mutex mutex_;
  std::unordered_map<VkShaderModule, ModuleTraits> modules_;
  std::unordered_map<VkDeferredOperationKHR, std::pair<const VkPipeline*, std::vector<uint32_t>>> deferred_;
};

}  // namespace clasp::validation
