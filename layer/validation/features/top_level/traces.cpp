// Every command whose shaders may trace a TLAS: by a ray tracing pipeline, or with ray queries.
#include "track/commands/noting.h"
#include "validation/features/top_level/top_level_checks.h"

namespace clasp::validation {
namespace {

struct Tracing final : CommandBufferPart {
  explicit Tracing(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override {
    queryingStages = 0;
    queryingDraw = nullptr;
    looked = false;
  }
  void execute(const CommandBuffer& secondary) noexcept override {
    if (queryingDraw == nullptr) queryingDraw = secondary.part<Tracing>().queryingDraw;
    queryingStages = 0;
    looked = false;
  }

  /// The stages whose bound shaders make ray queries.
  VkShaderStageFlags queryingStages = 0;
  /// The first draw of this render pass instance that does.
  const char* queryingDraw = nullptr;
  /// No object can have died in this command buffer since the last trace was checked.
  bool looked = false;
};

void checkTrace(CommandBuffer& buffer, const char* name, VkPipelineStageFlags stages,
                TopLevelArguments arguments = {}) {
  auto& self = TopLevelChecks::of(buffer.device);
  self.device.checks->tracing(buffer, name, stages);
  if (!buffer.acceptsDispatches()) return self.device.noteGap(kGapTopLevel, name);
  // Transfers that are still to be applied count as a change.
  self.device.checks->beforeCheck(buffer);
  auto& tracing = buffer.part<Tracing>();
  if (tracing.looked && arguments.forbiddingPipeline == 0) return;
  arguments.isTrace = 1;
  tracing.looked = self.record(buffer, name, stages, arguments);
}

template <HookedName Name>
constexpr auto kTrace = [](CommandBuffer& buffer, auto... /*arguments*/) {
  const VkPipeline pipeline = buffer.state.rayTracingPipeline;
  const uint32_t traits = ValidatedDevice::of(buffer).pipelines.traitsOf(pipeline);
  if (traits != 0 && (traits & (kTracesRays | kQueriesRays)) == 0) return;
  TopLevelArguments arguments = {};
  if ((traits & (kTracesRays | kAllowsClusters)) == kTracesRays) {
    arguments.forbiddingPipeline = handleBits(pipeline);
    arguments.forbiddenFault = std::string_view(Name.text).ends_with("NV") ? kFaultTraceNv : kFaultTrace;
  }
  checkTrace(buffer, Name.text, VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR, arguments);
};

void bindStages(const CommandBuffer& buffer, VkShaderStageFlags stages, uint32_t traits) {
  VkShaderStageFlags& querying = buffer.part<Tracing>().queryingStages;
  querying = (traits & kQueriesRays) != 0 ? querying | stages : querying & ~stages;
}

constexpr VkShaderStageFlags kDrawStages = ~VkShaderStageFlags{VK_SHADER_STAGE_COMPUTE_BIT};

constexpr auto kBindPipeline = [](CommandBuffer& buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE && point != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  const uint32_t traits = ValidatedDevice::of(buffer).pipelines.traitsOf(pipeline);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) return bindStages(buffer, VK_SHADER_STAGE_COMPUTE_BIT, traits);
  bindStages(buffer, kDrawStages, 0);
  bindStages(buffer, VK_SHADER_STAGE_FRAGMENT_BIT, traits);
};

constexpr auto kBindShaders = [](CommandBuffer& buffer, uint32_t count, const VkShaderStageFlagBits* stages,
                                 const VkShaderEXT* shaders) {
  const Pipelines& pipelines = ValidatedDevice::of(buffer).pipelines;
  for (uint32_t i = 0; i < count; ++i)
    bindStages(buffer, stages[i], shaders != nullptr ? pipelines.traitsOfShader(shaders[i]) : 0);
};

template <HookedName Name>
constexpr auto kDispatch = [](CommandBuffer& buffer, auto... /*arguments*/) {
  if ((buffer.part<Tracing>().queryingStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  checkTrace(buffer, Name.text, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
};

template <HookedName Name>
constexpr auto kDraw = [](CommandBuffer& buffer, auto... /*arguments*/) {
  auto& tracing = buffer.part<Tracing>();
  if ((tracing.queryingStages & kDrawStages) != 0 && tracing.queryingDraw == nullptr) tracing.queryingDraw = Name.text;
};

/// Nothing can be dispatched inside a render pass instance, and no object can die there, so its draws are checked after
/// it.
template <auto Next, typename... Args>
VKAPI_ATTR void VKAPI_CALL checkDrawsAfter(VkCommandBuffer handle, Args... args) {
  (TopLevelChecks::of(handle).next.*Next)(handle, args...);
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr || buffer->state.inRenderPass || buffer->state.suspended) return;
  if (const char* draw = std::exchange(buffer->part<Tracing>().queryingDraw, nullptr)) {
    checkTrace(*buffer, draw, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT);
  }
}

/// A primary command buffer that ends with its render pass instance suspended has nowhere for the check.
constexpr auto kEnd = [](CommandBuffer& buffer) {
  const char* draw = buffer.part<Tracing>().queryingDraw;
  if (draw != nullptr && !buffer.isSecondary) ValidatedDevice::of(buffer).noteGap(kGapTopLevel, draw);
};

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses): `note` is a template's name.
#define CLASP_NOTE_NAMED(name, note) CLASP_NOTE(name, note<"vk" #name>)
#define CLASP_CHECK_DRAWS_AFTER(name) \
  makeHook<decltype(DeviceDispatch::name)>("vk" #name, checkDrawsAfter<&DeviceDispatch::name>)

void TopLevelChecks::hookTraces() {
  device.commandPools.addPart<Tracing>();
  device.checks->checkRecorded.subscribe(
      [](const CommandBuffer& buffer, const CommandTraits& /*command*/) { buffer.part<Tracing>().looked = false; });
  intercept({
      CLASP_NOTE_NAMED(CmdTraceRaysKHR, kTrace),
      CLASP_NOTE_NAMED(CmdTraceRaysIndirectKHR, kTrace),
      CLASP_NOTE_NAMED(CmdTraceRaysIndirect2KHR, kTrace),
      CLASP_NOTE_NAMED(CmdTraceRaysNV, kTrace),
  });
  if (!device.facts.hasRayQuery) return;
  intercept({
      CLASP_NOTE(CmdBindPipeline, kBindPipeline),
      CLASP_NOTE(CmdBindShadersEXT, kBindShaders),
      CLASP_NOTE_NAMED(CmdDispatch, kDispatch),
      CLASP_NOTE_NAMED(CmdDispatchBase, kDispatch),
      CLASP_NOTE_NAMED(CmdDispatchIndirect, kDispatch),
      CLASP_NOTE_NAMED(CmdDraw, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndexed, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndirect, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndexedIndirect, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndirectCount, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndexedIndirectCount, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMultiEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMultiIndexedEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawIndirectByteCountEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksIndirectEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksIndirectCountEXT, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksNV, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksIndirectNV, kDraw),
      CLASP_NOTE_NAMED(CmdDrawMeshTasksIndirectCountNV, kDraw),
      CLASP_CHECK_DRAWS_AFTER(CmdEndRenderPass),
      CLASP_CHECK_DRAWS_AFTER(CmdEndRenderPass2),
      CLASP_CHECK_DRAWS_AFTER(CmdEndRendering),
      CLASP_CHECK_DRAWS_AFTER(CmdEndRendering2),
      CLASP_CHECK_DRAWS_AFTER(CmdExecuteCommands),
      CLASP_NOTE(EndCommandBuffer, kEnd),
  });
}

}  // namespace clasp::validation
