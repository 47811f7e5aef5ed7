// Barriers: the commands that leave a step in their command buffer's trail.
#include "spirv/validation/features/barriers.h"
#include "track/commands/noting.h"
#include "validation/engine/memory_commands.h"
#include "validation/features/barriers/barriers.h"
#include "validation/features/barriers/protocol.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {
namespace {

template <typename Visit>
void visitDependencies(const VkDependencyInfo& info, Visit visit) {
  const auto visitAll = [&](const auto* barriers, uint32_t count) {
    for (const auto& each : std::span(barriers, count))
      visit(Dependency{sourcesOf(each.srcStageMask), destinationsOf(each.dstStageMask)});
  };
  visitAll(info.pMemoryBarriers, info.memoryBarrierCount);
  visitAll(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
  visitAll(info.pImageMemoryBarriers, info.imageMemoryBarrierCount);
  // Chained barriers, as for tensors or address ranges, have stages that these headers may not know where to find.
  if (info.pNext != nullptr) visit(Dependency{kAllStages, kAllStages});
}

Dependency unionOf(const VkDependencyInfo& info) {
  Dependency all{};
  visitDependencies(info, [&](Dependency each) {
    all.sources |= each.sources;
    all.destinations |= each.destinations;
  });
  return all;
}

constexpr auto kBarrier = [](CommandBuffer& buffer, VkPipelineStageFlags sources, VkPipelineStageFlags destinations,
                             auto... /*memory*/) {
  buffer.part<Trail>().addBarrier({sourcesOf(sources), destinationsOf(destinations)});
};

constexpr auto kBarrier2 = [](CommandBuffer& buffer, const VkDependencyInfo* info) {
  auto& trail = buffer.part<Trail>();
  const size_t first = trail.steps.size();
  visitDependencies(*info, [&](Dependency dependency) {
    const auto own = std::span(trail.steps).subspan(first);
    const auto isSame = [&](const Step& step) { return step.stages == dependency; };
    if (std::ranges::none_of(own, isSame)) trail.addBarrier(dependency, own.empty() ? Step::kBarrier : Step::kAlso);
  });
};

void addEvent(const CommandBuffer& buffer, Step::Kind kind, VkEvent event, Dependency stages) {
  buffer.part<Trail>().add({.kind = kind, .stages = stages, .handle = handleBits(event)});
}

constexpr auto kSetEvent = [](CommandBuffer& buffer, VkEvent event, VkPipelineStageFlags sources) {
  addEvent(buffer, Step::kSetEvent, event, {sourcesOf(sources), 0});
};

constexpr auto kSetEvent2 = [](CommandBuffer& buffer, VkEvent event, const VkDependencyInfo* info) {
  addEvent(buffer, Step::kSetEvent, event, unionOf(*info));
};

constexpr auto kResetEvent = [](CommandBuffer& buffer, VkEvent event, auto /*stages*/) {
  addEvent(buffer, Step::kResetEvent, event, {});
};

constexpr auto kWaitEvents = [](CommandBuffer& buffer, uint32_t count, const VkEvent* events,
                                VkPipelineStageFlags /*sources*/, VkPipelineStageFlags destinations,
                                auto... /*memory*/) {
  for (VkEvent event : std::span(events, count))
    addEvent(buffer, Step::kWaitEvent, event, {0, destinationsOf(destinations)});
};

constexpr auto kWaitEvents2 = [](CommandBuffer& buffer, uint32_t count, const VkEvent* events,
                                 const VkDependencyInfo* infos) {
  for (uint32_t i = 0; i < count; ++i) addEvent(buffer, Step::kWaitEvent, events[i], unionOf(infos[i]));
};

// A render pass's subpass dependencies count as one barrier at each of its ends.

template <auto Next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL createRenderPass(VkDevice handle, const Info* info,
                                                const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  auto& self = Barriers::of(handle);
  const VkResult result = (self.next.*Next)(handle, info, allocator, pass);
  if (result != VK_SUCCESS) return result;
  VkPipelineStageFlags2 sources = 0;
  VkPipelineStageFlags2 destinations = 0;
  for (const auto& dependency : std::span(info->pDependencies, info->dependencyCount)) {
    sources |= dependency.srcStageMask;
    destinations |= dependency.dstStageMask;
    if constexpr (requires { dependency.pNext; }) {
      const auto* wide = findInChain<VkMemoryBarrier2>(dependency.pNext, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
      sources |= wide != nullptr ? wide->srcStageMask : 0;
      destinations |= wide != nullptr ? wide->dstStageMask : 0;
    }
  }
  // The last bit tells a pass with no dependencies from one that could not be noted.
  attempt([&] {
    self.renderPasses.insert(handleBits(*pass),
                             1U << 16 | uint32_t{sourcesOf(sources)} << 8 | destinationsOf(destinations));
  });
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                             const VkAllocationCallbacks* allocator) {
  auto& self = Barriers::of(handle);
  self.renderPasses.erase(handleBits(pass));
  self.next.DestroyRenderPass(handle, pass, allocator);
}

constexpr auto kPassEnd = [](CommandBuffer& buffer, auto... /*arguments*/) {
  auto& trail = buffer.part<Trail>();
  if (trail.renderPass.sources != 0) trail.addBarrier(trail.renderPass);
};

constexpr auto kBeginRenderPass = [](CommandBuffer& buffer, const VkRenderPassBeginInfo* info, auto /*contents*/) {
  const uint32_t known = Barriers::of(buffer.device).renderPasses.find(handleBits(info->renderPass));
  buffer.part<Trail>().renderPass = known != 0 ? Dependency{static_cast<Stages>(known >> 8), static_cast<Stages>(known)}
                                               : Dependency{kAllStages, kAllStages};
  kPassEnd(buffer);
};

void noteTransfer(const CommandBuffer& buffer, const TransferRegion& region) {
  auto& trail = buffer.part<Trail>();
  if (region.isFirst) {
    trail.add({.kind = Step::kCommand,
               .stages = {bitOf(kTransferStage)},
               .labels = buffer.labels.mark(),
               .name = region.command});
  }
  const bool writes = region.effect != TransferRegion::kRead;
  trail.add({.kind = Step::kRange,
             .writes = writes,
             .name = writes ? "its destination" : "its source",
             .handle = handleBits(region.buffer),
             .start = region.offset,
             .bytes = std::clamp<uint64_t>(region.size, 1, roomOf(UINT64_MAX))});
}

void noteStructure(const CommandBuffer& buffer, const StructureRange& used) {
  static constexpr std::array kMembers = {"dstAccelerationStructure", "scratchData", "srcAccelerationStructure",
                                          "its instances", "its geometry"};
  auto& trail = buffer.part<Trail>();
  if (used.role == StructureRange::kDestination) {
    trail.add(
        {.kind = Step::kCommand, .stages = {bitOf(kBuildStage)}, .labels = buffer.labels.mark(), .name = used.command});
  }
  const uint64_t bytes = std::min(used.range.size, roomOf(UINT64_MAX));
  const uint32_t element = used.stride > used.elementBytes ? used.elementBytes : 0;
  trail.add({.kind = Step::kRange,
             .writes = used.role <= StructureRange::kScratch,
             .name = kMembers.at(used.role),
             .start = used.range.address,
             .bytes = used.stride > UINT16_MAX ? element : packRoom(bytes, used.stride, element)});
}

void noteTrace(CommandBuffer& buffer, const char* name, VkPipelineStageFlags flags) {
  auto& trail = buffer.part<Trail>();
  const Stages stages = classify(flags) & kShaderStages;
  trail.add({.kind = Step::kTrace, .stages = {stages}, .labels = buffer.labels.mark(), .name = name});
  trail.tracesAwaited &= static_cast<Stages>(~stages);
  std::atomic<Stages>& tracedAt = Barriers::of(buffer.device).tracedAt;
  if ((tracedAt.load(std::memory_order_relaxed) & stages) == 0) tracedAt |= stages;
  // A draw is heard of after its render pass, whose dependencies must follow it.
  if (stages == bitOf(kGraphicsStage)) kPassEnd(buffer);
}

uint64_t computeShaderOf(const CommandBuffer& buffer) {
  return handleBits(buffer.state.computePipeline) | handleBits(buffer.state.computeShader);
}

Demand demandOfProbe(ValidatedDevice& /*device*/, const CheckedCommand& /*command*/) {
  return {.scratchBytes = uint64_t{kMostProbedRanges} * kProbedWords * sizeof(uint32_t)};
}

constexpr CommandKind kProbeKind = {demandOfProbe};

void noteCheck(CommandBuffer& buffer, const CommandTraits& command) {
  auto& trail = buffer.part<Trail>();
  trail.add({.kind = Step::kChecked,
             .labels = buffer.labels.mark(),
             .handle = command.kind == &kProbeKind ? computeShaderOf(buffer) : 0,
             .start = buffer.part<CheckedCommands>().commands.size() - 1});
  if (!command.isBuild() || (command.kindBuilt == kKindNone && !command.buildsTopLevel)) return;
  const auto& self = Barriers::of(buffer.device);
  const Stages awaited = self.usesSeveralQueues ? Stages{0} : trail.tracesAwaited;
  if ((self.tracedAt.load(std::memory_order_relaxed) & ~awaited) != 0)
    self.device.checks->mayOverlapTraces(buffer, command);
}

/// Nothing else on the queue runs between the two looks at the watched memory.
[[gnu::noinline]] bool recordProbe(CommandBuffer& buffer, const char* name, const std::function<void()>& dispatch) {
  if (++buffer.part<Trail>().probes > Trail::kMostProbes || !buffer.acceptsDispatches()) return false;
  CommandTraits command = {.name = name, .kind = &kProbeKind, .stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT};
  return DeviceChecks::of(buffer.device).record(buffer, command, [&](Recorder& recorder) {
    constexpr Scope kEverything = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    constexpr uint64_t kThreads = uint64_t{kMostProbedRanges} * kGroupSize;
    recorder.before.add(Ledger::beginPass(), 1);
    recorder.before.add({kProbeShader, kProbeBefore}, kThreads);
    recorder.after.add({kProbeShader, kProbeAfter}, kThreads);
    recorder.commit(uint32_t{0});
    Injection(buffer).run(kEverything, recorder.before, kEverything);
    dispatch();
    Injection(buffer).run(kEverything, recorder.after, kEverything | kHostReads);
  });
}

template <auto Next, HookedName Name, typename... Args>
VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer handle, Args... args) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) [[unlikely]] {
    return (Barriers::of(handle).next.*Next)(handle, args...);
  }
  const auto& self = Barriers::of(buffer->device);
  const auto forward = [&] { (self.next.*Next)(handle, args...); };
  const uint64_t shader = computeShaderOf(*buffer);
  const bool probed = self.isWatched(shader) && recordProbe(*buffer, Name.text, forward);
  auto& trail = buffer->part<Trail>();
  const bool repeats =
      !trail.steps.empty() && trail.steps.back().kind == Step::kDispatch && trail.steps.back().handle == shader;
  if (shader != 0 && !repeats) trail.add({.kind = Step::kDispatch, .handle = shader, .start = probed ? 1U : 0U});
  if (!probed) forward();
}

}  // namespace

void Barriers::hookRecording() {
  device.commandPools.addPart<Trail>();
  auto& memory = device.require<MemoryCommands>();
  memory.transfers.subscribe(noteTransfer);
  memory.builds.subscribe(noteStructure);
  device.checks->tracing.subscribe(noteTrace);
  device.checks->checkRecorded.subscribe(noteCheck);
  intercept({
      CLASP_NOTE(CmdPipelineBarrier, kBarrier),
      CLASP_NOTE(CmdPipelineBarrier2, kBarrier2),
      CLASP_NOTE(CmdSetEvent, kSetEvent),
      CLASP_NOTE(CmdSetEvent2, kSetEvent2),
      CLASP_NOTE(CmdResetEvent, kResetEvent),
      CLASP_NOTE(CmdResetEvent2, kResetEvent),
      CLASP_NOTE(CmdWaitEvents, kWaitEvents),
      CLASP_NOTE(CmdWaitEvents2, kWaitEvents2),
      CLASP_HOOK_AS(CreateRenderPass, createRenderPass<&DeviceDispatch::CreateRenderPass>),
      CLASP_HOOK_AS(CreateRenderPass2, createRenderPass<&DeviceDispatch::CreateRenderPass2>),
      CLASP_HOOK(DestroyRenderPass),
      CLASP_NOTE(CmdBeginRenderPass, kBeginRenderPass),
      CLASP_NOTE(CmdBeginRenderPass2, kBeginRenderPass),
      CLASP_NOTE(CmdEndRenderPass, kPassEnd),
      CLASP_NOTE(CmdEndRenderPass2, kPassEnd),
      CLASP_NAMED_HOOK(CmdDispatch, dispatch),
      CLASP_NAMED_HOOK(CmdDispatchBase, dispatch),
      CLASP_NAMED_HOOK(CmdDispatchIndirect, dispatch),
  });
}

}  // namespace clasp::validation
