// Shaders and pipelines.
#include <format>

#include "base/spirv.h"
#include "validation/intercepts/intercepts.h"
#include "validation/rules/pipeline_rules.h"
#include "validation/rules/shader_rules.h"
#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

/// Runs `check`, and reports what it finds. If the call must be skipped, nulls its outputs and returns true.
template <typename Handle, typename Check>
bool rejects(ValidatedDevice& device, const char* command, Handle* created, uint32_t count, Check check) {
  Findings findings;
  if (!attempt([&] { check(findings); })) device.tallies.addGap(kGapFailure, 1, command);
  const bool skips = device.report(findings, [&] { return device.siteOf(command); });
  if (skips) std::fill_n(created, count, VK_NULL_HANDLE);
  return skips;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  auto& device = ValidatedDevice::of(handle);
  uint32_t traits = 0;
  const auto check = [&](Findings& findings) {
    traits = checkShader(spirv::wordsOf(info->pCode, info->codeSize), "pCreateInfo->pCode", findings);
  };
  if (rejects(device, "vkCreateShaderModule", module, 1, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  const VkResult result = device.vk.CreateShaderModule(handle, info, allocator, module);
  if (result == VK_SUCCESS) attempt([&] { device.pipelines.addModule(*module, traits); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                               const VkAllocationCallbacks* allocator) {
  auto& device = ValidatedDevice::of(handle);
  device.pipelines.removeModule(module);
  device.vk.DestroyShaderModule(handle, module, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                                const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  auto& device = ValidatedDevice::of(handle);
  const auto check = [&](Findings& findings) {
    for (uint32_t i = 0; i < count; ++i) {
      if (infos[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) continue;
      checkShader(spirv::wordsOf(infos[i].pCode, infos[i].codeSize), std::format("pCreateInfos[{}].pCode", i),
                  findings);
    }
  };
  if (rejects(device, "vkCreateShadersEXT", shaders, count, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  return device.vk.CreateShadersEXT(handle, count, infos, allocator, shaders);
}

template <auto Next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL createOtherPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                    const Info* infos, const VkAllocationCallbacks* allocator,
                                                    VkPipeline* pipelines) {
  auto& device = ValidatedDevice::of(handle);
  const char* command =
      std::is_same_v<Info, VkComputePipelineCreateInfo> ? "vkCreateComputePipelines" : "vkCreateGraphicsPipelines";
  const auto check = [&](Findings& findings) {
    for (uint32_t i = 0; i < count; ++i) checkStages(stagesOf(infos[i]), i, device.pipelines, findings);
  };
  if (rejects(device, command, pipelines, count, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  return (device.vk.*Next)(handle, cache, count, infos, allocator, pipelines);
}

template <typename Info, typename Create>
VkResult createRayTracingPipelines(ValidatedDevice& device, const char* command, VkDeferredOperationKHR operation,
                                   std::span<const Info> infos, VkPipeline* pipelines, Create create) {
  std::vector<uint32_t> traits;
  const auto check = [&](Findings& findings) {
    for (const Info& info : infos) {
      traits.push_back(checkPipeline(info, traits.size(), device.facts, device.pipelines, findings));
    }
  };
  if (rejects(device, command, pipelines, static_cast<uint32_t>(infos.size()), check)) {
    return VK_ERROR_VALIDATION_FAILED_EXT;
  }
  const VkResult result = create();
  attempt([&] {
    if (result == VK_OPERATION_DEFERRED_KHR) {
      device.pipelines.defer(operation, pipelines, std::move(traits));
    } else if (result >= VK_SUCCESS) {
      device.pipelines.add(pipelines, traits);
    }
  });
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                                            VkPipelineCache cache, uint32_t count,
                                                            const VkRayTracingPipelineCreateInfoKHR* infos,
                                                            const VkAllocationCallbacks* allocator,
                                                            VkPipeline* pipelines) {
  auto& device = ValidatedDevice::of(handle);
  return createRayTracingPipelines(
      device, "vkCreateRayTracingPipelinesKHR", operation, std::span(infos, count), pipelines, [&] {
        return device.vk.CreateRayTracingPipelinesKHR(handle, operation, cache, count, infos, allocator, pipelines);
      });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                           const VkRayTracingPipelineCreateInfoNV* infos,
                                                           const VkAllocationCallbacks* allocator,
                                                           VkPipeline* pipelines) {
  auto& device = ValidatedDevice::of(handle);
  return createRayTracingPipelines(
      device, "vkCreateRayTracingPipelinesNV", VK_NULL_HANDLE, std::span(infos, count), pipelines,
      [&] { return device.vk.CreateRayTracingPipelinesNV(handle, cache, count, infos, allocator, pipelines); });
}

VKAPI_ATTR VkResult VKAPI_CALL DeferredOperationJoinKHR(VkDevice handle, VkDeferredOperationKHR operation) {
  auto& device = ValidatedDevice::of(handle);
  const VkResult result = device.vk.DeferredOperationJoinKHR(handle, operation);
  if (result == VK_SUCCESS) attempt([&] { device.pipelines.complete(operation); });
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation) {
  auto& device = ValidatedDevice::of(handle);
  const VkResult result = device.vk.GetDeferredOperationResultKHR(handle, operation);
  if (result != VK_NOT_READY) attempt([&] { device.pipelines.complete(operation); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                           const VkAllocationCallbacks* allocator) {
  auto& device = ValidatedDevice::of(handle);
  device.pipelines.remove(pipeline);
  device.objectDestroyed(VK_OBJECT_TYPE_PIPELINE, handleBits(pipeline));
  device.vk.DestroyPipeline(handle, pipeline, allocator);
}

}  // namespace

HookTable pipelineHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(CreateShaderModule),
      CLASP_HOOK(DestroyShaderModule),
      CLASP_HOOK(CreateShadersEXT),
      CLASP_HOOK_AS(CreateComputePipelines, createOtherPipelines<&DeviceDispatch::CreateComputePipelines>),
      CLASP_HOOK_AS(CreateGraphicsPipelines, createOtherPipelines<&DeviceDispatch::CreateGraphicsPipelines>),
      CLASP_HOOK(CreateRayTracingPipelinesKHR),
      CLASP_HOOK(CreateRayTracingPipelinesNV),
      CLASP_HOOK(DeferredOperationJoinKHR),
      CLASP_HOOK(GetDeferredOperationResultKHR),
      CLASP_HOOK(DestroyPipeline),
  };
  return hooks;
}

}  // namespace clasp::validation
