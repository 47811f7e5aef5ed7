// Shaders and pipelines.
#include <format>

#include "base/spirv.h"
#include "validation/engine/validated_device.h"
#include "validation/features/shaders/pipeline_rules.h"
#include "validation/features/shaders/shader_rules.h"

namespace clasp::validation {
namespace {

struct Shaders : Feature<Shaders, ValidatedDevice> {
  explicit Shaders(ValidatedDevice& host);
};

/// Runs `check`, and reports what it finds. If the call must be skipped, nulls its outputs and returns true.
template <typename Handle, typename Check>
bool rejects(ValidatedDevice& device, const char* command, Handle* created, uint32_t count, Check check) {
  Findings findings;
  if (!attempt([&] { check(findings); })) device.noteGap(kGapFailure, command);
  const bool skips = device.report(findings, [&] { return device.siteOf(command); });
  if (skips) std::fill_n(created, count, VK_NULL_HANDLE);
  return skips;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  auto& device = Shaders::of(handle).device;
  ModuleTraits traits;
  const auto check = [&](Findings& findings) {
    traits = checkShader(spirv::wordsOf(info->pCode, info->codeSize), "pCreateInfo->pCode", findings);
  };
  if (rejects(device, "vkCreateShaderModule", module, 1, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  const VkResult result = Shaders::of(device).next.CreateShaderModule(handle, info, allocator, module);
  if (result == VK_SUCCESS) attempt([&] { device.pipelines.addModule(*module, std::move(traits)); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                               const VkAllocationCallbacks* allocator) {
  auto& device = Shaders::of(handle).device;
  device.pipelines.removeModule(module);
  Shaders::of(device).next.DestroyShaderModule(handle, module, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                                                const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  auto& device = Shaders::of(handle).device;
  std::vector<uint32_t> traits;
  const auto check = [&](Findings& findings) {
    traits.resize(count);
    for (uint32_t i = 0; i < count; ++i) {
      if (infos[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) continue;
      const std::string path = std::format("pCreateInfos[{}].pCode", i);
      traits[i] = checkShader(spirv::wordsOf(infos[i].pCode, infos[i].codeSize), path, findings).of(infos[i].pName);
    }
  };
  if (rejects(device, "vkCreateShadersEXT", shaders, count, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  const VkResult result = Shaders::of(device).next.CreateShadersEXT(handle, count, infos, allocator, shaders);
  attempt([&] {
    for (size_t i = 0; i < traits.size() && result >= VK_SUCCESS; ++i)
      device.pipelines.addShader(shaders[i], traits[i]);
  });
  return result;
}

uint32_t traitsOfLibraries(const void* chain, const Pipelines& pipelines) {
  const auto* linked =
      findInChain<VkPipelineLibraryCreateInfoKHR>(chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  uint32_t traits = 0;
  for (uint32_t i = 0; linked != nullptr && i < linked->libraryCount; ++i)
    traits |= pipelines.traitsOf(linked->pLibraries[i]);
  return traits;
}

template <auto Next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL createOtherPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                    const Info* infos, const VkAllocationCallbacks* allocator,
                                                    VkPipeline* pipelines) {
  auto& device = Shaders::of(handle).device;
  const char* command =
      std::is_same_v<Info, VkComputePipelineCreateInfo> ? "vkCreateComputePipelines" : "vkCreateGraphicsPipelines";
  std::vector<uint32_t> traits;
  const auto check = [&](Findings& findings) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t own = checkStages(stagesOf(infos[i]), i, device.pipelines, findings);
      traits.push_back((own | traitsOfLibraries(infos[i].pNext, device.pipelines)) & kQueriesRays);
    }
  };
  if (rejects(device, command, pipelines, count, check)) return VK_ERROR_VALIDATION_FAILED_EXT;
  const VkResult result = (Shaders::of(device).next.*Next)(handle, cache, count, infos, allocator, pipelines);
  if (result >= VK_SUCCESS) attempt([&] { device.pipelines.add(pipelines, traits); });
  return result;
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
  auto& device = Shaders::of(handle).device;
  return createRayTracingPipelines(device, "vkCreateRayTracingPipelinesKHR", operation, std::span(infos, count),
                                   pipelines, [&] {
                                     return Shaders::of(device).next.CreateRayTracingPipelinesKHR(
                                         handle, operation, cache, count, infos, allocator, pipelines);
                                   });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                           const VkRayTracingPipelineCreateInfoNV* infos,
                                                           const VkAllocationCallbacks* allocator,
                                                           VkPipeline* pipelines) {
  auto& device = Shaders::of(handle).device;
  return createRayTracingPipelines(
      device, "vkCreateRayTracingPipelinesNV", VK_NULL_HANDLE, std::span(infos, count), pipelines, [&] {
        return Shaders::of(device).next.CreateRayTracingPipelinesNV(handle, cache, count, infos, allocator, pipelines);
      });
}

VKAPI_ATTR VkResult VKAPI_CALL DeferredOperationJoinKHR(VkDevice handle, VkDeferredOperationKHR operation) {
  auto& device = Shaders::of(handle).device;
  const VkResult result = Shaders::of(device).next.DeferredOperationJoinKHR(handle, operation);
  if (result == VK_SUCCESS) attempt([&] { device.pipelines.complete(operation); });
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation) {
  auto& device = Shaders::of(handle).device;
  const VkResult result = Shaders::of(device).next.GetDeferredOperationResultKHR(handle, operation);
  if (result != VK_NOT_READY) attempt([&] { device.pipelines.complete(operation); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                           const VkAllocationCallbacks* allocator) {
  auto& device = Shaders::of(handle).device;
  device.pipelines.remove(pipeline);
  device.objectDestroyed(VK_OBJECT_TYPE_PIPELINE, handleBits(pipeline));
  Shaders::of(device).next.DestroyPipeline(handle, pipeline, allocator);
}

VKAPI_ATTR void VKAPI_CALL DestroyShaderEXT(VkDevice handle, VkShaderEXT shader,
                                            const VkAllocationCallbacks* allocator) {
  auto& device = Shaders::of(handle).device;
  device.pipelines.removeShader(shader);
  Shaders::of(device).next.DestroyShaderEXT(handle, shader, allocator);
}

Shaders::Shaders(ValidatedDevice& host) : Feature(host) {
  intercept({
      CLASP_HOOK(CreateShaderModule),
      CLASP_HOOK(DestroyShaderModule),
      CLASP_HOOK(CreateShadersEXT),
      CLASP_HOOK(DestroyShaderEXT),
      CLASP_HOOK_AS(CreateComputePipelines, createOtherPipelines<&DeviceDispatch::CreateComputePipelines>),
      CLASP_HOOK_AS(CreateGraphicsPipelines, createOtherPipelines<&DeviceDispatch::CreateGraphicsPipelines>),
      CLASP_HOOK(CreateRayTracingPipelinesKHR),
      CLASP_HOOK(CreateRayTracingPipelinesNV),
      CLASP_HOOK(DeferredOperationJoinKHR),
      CLASP_HOOK(GetDeferredOperationResultKHR),
      CLASP_HOOK(DestroyPipeline),
  });
}

}  // namespace

void startShaders(ValidatedDevice& device) { device.require<Shaders>(); }

}  // namespace clasp::validation
