// SPV_EXT_opacity_micromap adds one ray flag, which means nothing on a device without micromaps. Programs leave it in
// their shaders, since RTX drivers accept that. Others refuse the shader, so its declarations are taken out.
#include <deque>
#include <optional>
#include <ranges>

#include "base/spirv.h"
#include "simulator/objects/simulated_device.h"
#include "vk/pipeline_stages.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

struct MicromapFlag : Feature<MicromapFlag, SimulatedDevice> {
  explicit MicromapFlag(SimulatedDevice& host);
};

/// Empty if there is nothing to take out.
std::vector<uint32_t> withoutMicromaps(const VkShaderModuleCreateInfo& info) {
  const std::span module = spirv::wordsOf(info.pCode, info.codeSize);
  std::vector<uint32_t> kept(std::from_range, module | std::views::take(spirv::kHeaderWords));
  bool declared = false;
  const bool wellFormed = spirv::forEachInstruction(module, [&](const spirv::Instruction& instruction) {
    const auto operands = instruction.words.subspan(1);
    const std::string_view name(reinterpret_cast<const char*>(operands.data()), operands.size_bytes());
    if (instruction.op() == spv::Op::OpExtension && name.starts_with("SPV_EXT_opacity_micromap")) {
      declared = true;
    } else if (instruction.op() != spv::Op::OpCapability ||
               !instruction.has(1, spv::Capability::RayTracingOpacityMicromapEXT)) {
      kept.append_range(instruction.words);
    }
  });
  if (!wellFormed || !declared) kept.clear();
  return kept;
}

/// Owns what the edited copies of create infos point to.
class Edits {
 public:
  void apply(VkShaderModuleCreateInfo& info) {
    const std::vector<uint32_t>& code = code_.emplace_back(withoutMicromaps(info));
    if (code.empty()) return;
    info.pCode = code.data();
    info.codeSize = std::span(code).size_bytes();
  }

  void apply(VkPipelineShaderStageCreateInfo& stage) {
    if (inlineModuleOf(stage) == nullptr) return;
    auto* module = chains_.edit<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module != nullptr) apply(*module);
  }

  void apply(VkComputePipelineCreateInfo& info) { apply(info.stage); }

  template <typename PipelineInfo>
  void apply(PipelineInfo& info) {
    auto& stages = stages_.emplace_back(std::from_range, stagesOf(info));
    for (VkPipelineShaderStageCreateInfo& stage : stages) apply(stage);
    if (!stages.empty()) info.pStages = stages.data();
  }

 private:
  ChainEditor chains_;
  std::deque<std::vector<uint32_t>> code_;
  std::deque<std::vector<VkPipelineShaderStageCreateInfo>> stages_;
};

template <typename Info, typename Create>
VkResult createEdited(const Info* originals, uint32_t count, Create create) {
  std::optional<Edits> edits;
  std::vector<Info> infos;
  const bool edited = attempt([&] {
    edits.emplace();
    infos.assign(originals, originals + count);
    for (Info& info : infos) edits->apply(info);
  });
  return create(edited ? infos.data() : originals);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                                                  const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  return createEdited(info, 1, [&](const auto* edited) {
    return MicromapFlag::of(device).next.CreateShaderModule(device, edited, allocator, module);
  });
}

template <auto Next, typename Info, typename... Leading>
VKAPI_ATTR VkResult VKAPI_CALL createPipelines(VkDevice device, Leading... leading, uint32_t count, const Info* infos,
                                               const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return createEdited(infos, count, [&](const Info* edited) {
    return (MicromapFlag::of(device).next.*Next)(device, leading..., count, edited, allocator, pipelines);
  });
}

MicromapFlag::MicromapFlag(SimulatedDevice& host) : Feature(host) {
#define CLASP_PIPELINES(name, ...) CLASP_HOOK_AS(name, (createPipelines<&DeviceDispatch::name, __VA_ARGS__>))
  intercept({
      CLASP_HOOK(CreateShaderModule),
      CLASP_PIPELINES(CreateComputePipelines, VkComputePipelineCreateInfo, VkPipelineCache),
      CLASP_PIPELINES(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo, VkPipelineCache),
      CLASP_PIPELINES(CreateRayTracingPipelinesKHR, VkRayTracingPipelineCreateInfoKHR, VkDeferredOperationKHR,
                      VkPipelineCache),
  });
#undef CLASP_PIPELINES
}

}  // namespace

/// Start it after the rewriting of cluster IDs, which keeps a creation from being deferred beyond the copies' lives.
void startMicromaps(SimulatedDevice& device) {
  const bool offered =
      device.instance.extensionRevision(device.physicalDevice, VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME) != 0;
  if (device.enabled.hasBuilds() && !offered) device.require<MicromapFlag>();
}

}  // namespace clasp::simulator
