// Stops each use of a pretended extension before the driver, which would crash on it or ignore it.
#include <algorithm>

#include "base/spirv.h"
#include "simulator/pretend/pretence.h"
#include "vk/pipeline_stages.h"
#include "vk/registry.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

class PretendedUses : public Feature<PretendedUses, SimulatedDevice> {
 public:
  PretendedUses(SimulatedDevice& host, std::vector<const Extension*> extensions);

  /// These are true once they have refused a use.
  bool refusesWord(std::string_view word) const {
    const auto found = std::ranges::find_if(pretended_, [&](const Extension* e) { return e->adds(word); });
    if (found != pretended_.end()) refuse(**found, word);
    return found != pretended_.end();
  }

  template <typename Info>
  bool refuses(const Info& info) const {
    const auto* link = static_cast<const VkBaseInStructure*>(info.pNext);
    for (int length = 0; link != nullptr && length < kLongestChain; link = link->pNext, ++length) {
      const registry::Enumerant* type = registry::find(registry::structureTypes(), bitsOf(link->sType));
      if (type != nullptr && refusesValue(type->value, type->name())) return true;
    }
    return refusesMembers(info);
  }

 private:
  bool refusesValue(uint32_t value, std::string_view use) const {
    const auto found = std::ranges::find_if(pretended_, [&](const Extension* e) { return e->owns(value); });
    if (found != pretended_.end()) refuse(**found, use);
    return found != pretended_.end();
  }

  bool refusesCode(const void* code, size_t bytes) const {
    bool refused = false;
    spirv::forEachInstruction(spirv::wordsOf(code, bytes), [&](const spirv::Instruction& instruction) {
      if (instruction.op() != spv::Op::OpExtension) return;
      const auto operand = instruction.words.subspan(1);
      const std::string_view padded(reinterpret_cast<const char*>(operand.data()), operand.size_bytes());
      refused = refusesWord(padded.substr(0, padded.find('\0'))) || refused;
    });
    return refused;
  }

  bool refusesMembers(const VkShaderModuleCreateInfo& info) const { return refusesCode(info.pCode, info.codeSize); }

  bool refusesMembers(const VkShaderCreateInfoEXT& info) const {
    return info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT && refusesCode(info.pCode, info.codeSize);
  }

  bool refusesMembers(const VkPipelineShaderStageCreateInfo& stage) const {
    const VkShaderModuleCreateInfo* module = inlineModuleOf(stage);
    return module != nullptr && refusesMembers(*module);
  }

  template <typename Info>
  bool refusesMembers(const Info& info) const {
    if constexpr (requires { info.pDynamicState; }) {
      for (uint32_t i = 0; info.pDynamicState != nullptr && i < info.pDynamicState->dynamicStateCount; ++i) {
        if (refusesValue(bitsOf(info.pDynamicState->pDynamicStates[i]), "a dynamic state")) return true;
      }
    }
    if constexpr (requires { info.pSubpasses->pNext; }) {
      return std::ranges::any_of(std::span(info.pSubpasses, info.subpassCount),
                                 [&](const auto& subpass) { return refuses(subpass); });
    } else if constexpr (requires { info.basePipelineHandle; }) {
      return std::ranges::any_of(stagesOf(info), [&](const auto& stage) { return refuses(stage); });
    } else if constexpr (requires { info.format; }) {
      return refusesValue(bitsOf(info.format), "a format");
    } else {
      return false;
    }
  }

  const std::vector<const Extension*> pretended_;
};

template <HookedName Name, typename Result, typename Handle, typename... Args>
VKAPI_ATTR Result VKAPI_CALL absentCommand(Handle handle, Args... /*arguments*/) {
  std::ignore = PretendedUses::of(handle).refusesWord(Name.text);
  return refusal<Result>();
}

template <auto Next, typename Info, typename Handle>
VKAPI_ATTR VkResult VKAPI_CALL createOne(VkDevice device, const Info* info, const VkAllocationCallbacks* allocator,
                                         Handle* created) {
  const auto& self = PretendedUses::of(device);
  return self.refuses(*info) ? VK_ERROR_FEATURE_NOT_PRESENT : (self.next.*Next)(device, info, allocator, created);
}

template <auto Next, typename Info, typename Handle, typename... Leading>
VKAPI_ATTR VkResult VKAPI_CALL createMany(VkDevice device, Leading... leading, uint32_t count, const Info* infos,
                                          const VkAllocationCallbacks* allocator, Handle* created) {
  const auto& self = PretendedUses::of(device);
  if (std::none_of(infos, infos + count, [&](const Info& info) { return self.refuses(info); })) {
    return (self.next.*Next)(device, leading..., count, infos, allocator, created);
  }
  std::fill_n(created, count, VK_NULL_HANDLE);
  return VK_ERROR_FEATURE_NOT_PRESENT;
}

/// The rest of the pass needs it to begin, so only the extension's part is lost.
VKAPI_ATTR void VKAPI_CALL CmdBeginRendering(VkCommandBuffer buffer, const VkRenderingInfo* info) {
  const auto& self = PretendedUses::of(buffer);
  VkRenderingInfo allowed = *info;
  if (self.refuses(*info)) allowed.pNext = nullptr;
  self.next.CmdBeginRendering(buffer, &allowed);
}

PretendedUses::PretendedUses(SimulatedDevice& host, std::vector<const Extension*> extensions)
    : Feature(host), pretended_(std::move(extensions)) {
#define CLASP_ABSENT(name) CLASP_HOOK_AS(name, absentCommand<"vk" #name>, true),
  static const Hook absent[] = {CLASP_DEVICE_COMMANDS(CLASP_ABSENT)};
#undef CLASP_ABSENT
  for (const Hook& hook : absent) {
    const bool added = std::ranges::any_of(pretended_, [&](const Extension* e) { return e->adds(hook.name); });
    if (added && device.vk.get(DeviceDispatch::slotOf(hook.name).value()) == nullptr) intercept({hook});
  }

  using Vk = DeviceDispatch;
#define CLASP_CREATE(name) CLASP_HOOK_AS(name, createOne<&Vk::name>)
#define CLASP_CREATE_MANY(name, ...) CLASP_HOOK_AS(name, (createMany<&Vk::name, __VA_ARGS__>))
  intercept({
      CLASP_CREATE(CreateShaderModule),
      CLASP_CREATE(CreateRenderPass2),
      CLASP_CREATE(CreateImage),
      CLASP_CREATE(CreateImageView),
      CLASP_CREATE(CreateBuffer),
      CLASP_CREATE(CreateSampler),
      CLASP_CREATE(AllocateMemory),
      CLASP_CREATE_MANY(CreateShadersEXT, VkShaderCreateInfoEXT, VkShaderEXT),
      CLASP_CREATE_MANY(CreateComputePipelines, VkComputePipelineCreateInfo, VkPipeline, VkPipelineCache),
      CLASP_CREATE_MANY(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo, VkPipeline, VkPipelineCache),
      CLASP_CREATE_MANY(CreateRayTracingPipelinesKHR, VkRayTracingPipelineCreateInfoKHR, VkPipeline,
                        VkDeferredOperationKHR, VkPipelineCache),
      CLASP_HOOK(CmdBeginRendering),
  });
#undef CLASP_CREATE
#undef CLASP_CREATE_MANY
}

}  // namespace

void startPretend(SimulatedDevice& device) {
  std::vector<const Extension*> pretended = pretendedExtensions(device.physicalDevice);
  if (!pretended.empty()) device.require<PretendedUses>(std::move(pretended));
}

}  // namespace clasp::simulator
