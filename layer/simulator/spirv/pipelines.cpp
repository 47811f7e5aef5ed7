// Takes the extension out of shaders and pipelines before the driver sees them.
#include <algorithm>

#include "base/spirv.h"
#include "simulator/objects/hit_table.h"
#include "simulator/spirv/hit_rewrite.h"
#include "simulator/spirv/shader_rewrite.h"
#include "vk/pipeline_stages.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

struct ShaderRewriting : Feature<ShaderRewriting, SimulatedDevice> {
  explicit ShaderRewriting(SimulatedDevice& host);
};

/// Copies of a call's create infos, and everything that the edited copies point to.
template <typename Info>
class Rewritten {
 public:
  explicit Rewritten(SimulatedDevice& device) : device_(device) {}
  bool prepare(const Info* originals, uint32_t count) noexcept {
    return attempt([&] {
      infos_.assign(originals, originals + count);
      for (Info& info : infos_) rewrite(info);
    });
  }
  const Info* data() const { return infos_.data(); }

 private:
  template <typename Word>
  void rewriteCode(const Word*& code, size_t& bytes) {
    if (device_.traces()) {
      replace(code, bytes,
              withHitLookups(spirv::wordsOf(code, bytes), [&] { return HitTable::of(device_).rootAddress(); }));
    }
    replace(code, bytes, withoutClusterIds(spirv::wordsOf(code, bytes)));
  }

  template <typename Word>
  void replace(const Word*& code, size_t& bytes, std::vector<uint32_t> words) {
    if (words.empty()) return;
    bytes = words.size() * sizeof(uint32_t);
    code = code_.emplace_back(std::move(words)).data();
  }

  void rewrite(VkShaderModuleCreateInfo& info) { rewriteCode(info.pCode, info.codeSize); }

  void rewrite(VkShaderCreateInfoEXT& info) {
    if (info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) rewriteCode(info.pCode, info.codeSize);
  }

  void rewrite(VkPipelineShaderStageCreateInfo& stage) {
    if (inlineModuleOf(stage) == nullptr) return;
    auto* module = chains_.edit<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module != nullptr) rewrite(*module);
  }

  void rewrite(VkComputePipelineCreateInfo& info) { rewrite(info.stage); }

  template <typename PipelineInfo>
  void rewrite(PipelineInfo& info) {
    chains_.remove(info.pNext, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV);
    const Stages originals = stagesOf(info);
    if (originals.empty()) return;
    auto& stages = stages_.emplace_back(originals.begin(), originals.end());
    for (VkPipelineShaderStageCreateInfo& stage : stages) rewrite(stage);
    info.pStages = stages.data();
  }

  SimulatedDevice& device_;
  std::vector<Info> infos_;
  ChainEditor chains_;
  std::vector<std::vector<uint32_t>> code_;
  std::vector<std::vector<VkPipelineShaderStageCreateInfo>> stages_;
};

template <typename Info, typename Handle, typename Create>
VkResult createRewritten(VkDevice device, const Info* infos, uint32_t count, Handle* created, Create create) {
  Rewritten<Info> rewritten(ShaderRewriting::of(device).device);
  if (rewritten.prepare(infos, count)) return create(rewritten.data());
  std::fill_n(created, count, VK_NULL_HANDLE);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  return createRewritten(device, info, 1, module, [&](const auto* edited) {
    return ShaderRewriting::of(device).next.CreateShaderModule(device, edited, allocator, module);
  });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShadersEXT(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                                const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return createRewritten(device, infos, count, shaders, [&](const auto* edited) {
    return ShaderRewriting::of(device).next.CreateShadersEXT(device, count, edited, allocator, shaders);
  });
}

template <auto Next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL createPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                               const Info* infos, const VkAllocationCallbacks* allocator,
                                               VkPipeline* pipelines) {
  return createRewritten(device, infos, count, pipelines, [&](const Info* edited) {
    return (ShaderRewriting::of(device).next.*Next)(device, cache, count, edited, allocator, pipelines);
  });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                                            VkPipelineCache cache, uint32_t count,
                                                            const VkRayTracingPipelineCreateInfoKHR* infos,
                                                            const VkAllocationCallbacks* allocator,
                                                            VkPipeline* pipelines) {
  // The copies do not outlive this call, so it is never deferred, which Vulkan leaves to the driver anyway.
  const VkResult result = createRewritten(device, infos, count, pipelines, [&](const auto* edited) {
    return ShaderRewriting::of(device).next.CreateRayTracingPipelinesKHR(device, VK_NULL_HANDLE, cache, count, edited,
                                                                         allocator, pipelines);
  });
  return result == VK_SUCCESS && operation != VK_NULL_HANDLE ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

ShaderRewriting::ShaderRewriting(SimulatedDevice& host) : Feature(host) {
  intercept({
      CLASP_HOOK(CreateShaderModule),
      CLASP_HOOK(CreateShadersEXT),
      CLASP_HOOK_AS(CreateComputePipelines, createPipelines<&DeviceDispatch::CreateComputePipelines>),
      CLASP_HOOK_AS(CreateGraphicsPipelines, createPipelines<&DeviceDispatch::CreateGraphicsPipelines>),
      CLASP_HOOK(CreateRayTracingPipelinesKHR),
  });
}

}  // namespace

void startSpirv(SimulatedDevice& device) {
  if (device.enabled.hasBuilds()) device.require<ShaderRewriting>();
}

}  // namespace clasp::simulator
