#include "simulator/split/recording.h"

#include <algorithm>
#include <optional>

#include "gpu/injection.h"
#include "simulator/split/update_templates.h"

namespace clasp::simulator {
namespace {

struct Splitter : Feature<Splitter, SimulatedDevice> {
  explicit Splitter(SimulatedDevice& host);
};

struct StateCommand {
  void (*repeat)(const DeviceDispatch& driver, VkCommandBuffer commands, const void* arguments);
  const void* arguments;
};

struct OpenQuery {
  VkQueryPool pool;
  uint32_t query;
  VkQueryControlFlags flags;
  std::optional<uint32_t> index;
};

struct Recording final : CommandBufferPart {
  explicit Recording(const CommandBuffer& owner) : buffer(owner), kept(&UpdateTemplates::of(owner.device)) {}

  void reset() noexcept override {
    for (const Sequel& sequel : sequels) {
      buffer.device.vk.FreeCommandBuffers(buffer.device.handle, buffer.pool, 1, &sequel.commands);
    }
    sequels.clear();
    queries.clear();
    forgetState();
  }

  void forgetState() noexcept {
    state.clear();
    kept.clear();
    stateIsWhole = true;
  }

  VkCommandBuffer current() const { return sequels.empty() ? buffer.handle : sequels.back().commands; }

  const CommandBuffer& buffer;
  std::vector<Sequel> sequels;
  std::vector<StateCommand> state;
  Kept kept;
  bool stateIsWhole = true;
  std::vector<OpenQuery> queries;
  VkCommandBufferUsageFlags usage = 0;
  VkCommandBufferInheritanceInfo inheritance{};
  bool inheritsPredicate = false;
};

Recording* recordingOf(VkCommandBuffer handle) {
  const CommandBuffer* buffer = CommandBuffer::find(handle);
  return buffer != nullptr ? &buffer->part<Recording>() : nullptr;
}

template <auto Command, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL redirect(VkCommandBuffer handle, Args... args) {
  const Recording* recording = recordingOf(handle);
  if (recording == nullptr) return (Splitter::of(handle).next.*Command)(handle, args...);
  return (Splitter::of(recording->buffer.device).next.*Command)(recording->current(), args...);
}

template <auto Command, typename Copy, typename... Args>
void remember(Recording& recording, Args... args) {
  Copy()(recording.kept, args...);
  const auto call = [=](const DeviceDispatch& driver, VkCommandBuffer commands) {
    (driver.*Command)(commands, args...);
  };
  using Call = decltype(call);
  const auto repeat = [](const DeviceDispatch& driver, VkCommandBuffer commands, const void* stored) {
    (*static_cast<const Call*>(stored))(driver, commands);
  };
  recording.state.push_back({repeat, new (recording.kept.allocate(sizeof(Call))) auto(call)});
}

template <auto Command, typename Copy, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL setState(VkCommandBuffer handle, Args... args) {
  Recording* recording = recordingOf(handle);
  if (recording != nullptr && !attempt([&] { remember<Command, Copy>(*recording, args...); })) {
    recording->stateIsWhole = false;
  }
  return redirect<Command, Result>(handle, args...);
}

template <auto Command, typename... Index>
VKAPI_ATTR void VKAPI_CALL beginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                      VkQueryControlFlags flags, Index... index) {
  Recording* recording = recordingOf(handle);
  if (recording != nullptr &&
      !attempt([&] { recording->queries.push_back({pool, query, flags, std::optional<uint32_t>(index...)}); })) {
    recording->stateIsWhole = false;
  }
  redirect<Command, void>(handle, pool, query, flags, index...);
}

template <auto Command, typename... Index>
VKAPI_ATTR void VKAPI_CALL endQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, Index... index) {
  if (Recording* recording = recordingOf(handle)) {
    std::erase_if(recording->queries, [&](const OpenQuery& open) { return open.pool == pool && open.query == query; });
  }
  redirect<Command, void>(handle, pool, query, index...);
}

VKAPI_ATTR VkResult VKAPI_CALL BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  if (Recording* recording = recordingOf(handle)) {
    const CommandBuffer& buffer = recording->buffer;
    recording->usage = info->flags;
    recording->inheritsPredicate = buffer.state.predication == Predication::kUnpausable;
    recording->inheritance = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    if (buffer.isSecondary && info->pInheritanceInfo != nullptr) {
      recording->inheritance.occlusionQueryEnable = info->pInheritanceInfo->occlusionQueryEnable;
      recording->inheritance.queryFlags = info->pInheritanceInfo->queryFlags;
      recording->inheritance.pipelineStatistics = info->pInheritanceInfo->pipelineStatistics;
    }
  }
  return Splitter::of(handle).next.BeginCommandBuffer(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL EndCommandBuffer(VkCommandBuffer handle) {
  const DeviceDispatch& driver = Splitter::of(handle).next;
  VkResult result = driver.EndCommandBuffer(handle);
  for (const Sequel& sequel : sequelsOf(handle)) result = std::min(result, driver.EndCommandBuffer(sequel.commands));
  return result;
}

/// A cut in a secondary command buffer is a cut in the one that executes it.
VKAPI_ATTR void VKAPI_CALL CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer* handles) {
  constexpr auto kExecute = redirect<&DeviceDispatch::CmdExecuteCommands, void, uint32_t, const VkCommandBuffer*>;
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) return kExecute(handle, count, handles);
  buffer->part<Recording>().forgetState();
  uint32_t first = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const std::span<const Sequel> sequels = sequelsOf(handles[i]);
    if (sequels.empty() && i + 1 < count) continue;
    kExecute(handle, i + 1 - first, handles + first);
    first = i + 1;
    for (const Sequel& sequel : sequels) {
      if (!attempt([&] { split(*buffer, sequel.before); })) buffer->state.outOfMemory = true;
      kExecute(handle, 1, &sequel.commands);
    }
  }
}

void beginSequel(Recording& recording, Interlude interlude) {
  const CommandBuffer& buffer = recording.buffer;
  const TrackedDevice& device = buffer.device;
  const VkCommandBufferAllocateInfo allocation = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, buffer.pool,
      buffer.isSecondary ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  const VkCommandBufferInheritanceConditionalRenderingInfoEXT predicate = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT, nullptr, VK_TRUE};
  VkCommandBufferInheritanceInfo inheritance = recording.inheritance;
  if (recording.inheritsPredicate) inheritance.pNext = &predicate;
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, recording.usage,
                                          &inheritance};

  recording.sequels.reserve(recording.sequels.size() + 1);
  VkCommandBuffer commands = VK_NULL_HANDLE;
  throwIfFailed(device.vk.AllocateCommandBuffers(device.handle, &allocation, &commands));
  VkResult result = device.setLoaderData(device.handle, commands);
  if (result == VK_SUCCESS) result = Splitter::of(device).next.BeginCommandBuffer(commands, &begin);
  if (result != VK_SUCCESS) device.vk.FreeCommandBuffers(device.handle, buffer.pool, 1, &commands);
  throwIfFailed(result);
  recording.sequels.push_back({std::move(interlude), commands});
}

/// A query cannot span command buffers, so it starts again.
void restart(const DeviceDispatch& driver, const OpenQuery& open, VkCommandBuffer from, VkCommandBuffer to) {
  open.index ? driver.CmdEndQueryIndexedEXT(from, open.pool, open.query, *open.index)
             : driver.CmdEndQuery(from, open.pool, open.query);
  driver.CmdResetQueryPool(to, open.pool, open.query, 1);
  open.index ? driver.CmdBeginQueryIndexedEXT(to, open.pool, open.query, open.flags, *open.index)
             : driver.CmdBeginQuery(to, open.pool, open.query, open.flags);
}

#define CLASP_REDIRECT(name) makeHook<decltype(DeviceDispatch::name)>("vk" #name, redirect<&DeviceDispatch::name>),
#define CLASP_SET_STATE(name, ...) CLASP_HOOK_AS(name, setState<&DeviceDispatch::name, decltype(__VA_ARGS__)>),

Splitter::Splitter(SimulatedDevice& host) : Feature(host) {
  const Hook special[] = {
      CLASP_HOOK(BeginCommandBuffer),
      CLASP_HOOK(EndCommandBuffer),
      CLASP_HOOK(CmdExecuteCommands),
      CLASP_HOOK_AS(CmdBeginQuery, beginQuery<&DeviceDispatch::CmdBeginQuery>),
      CLASP_HOOK_AS(CmdBeginQueryIndexedEXT, beginQuery<&DeviceDispatch::CmdBeginQueryIndexedEXT>),
      CLASP_HOOK_AS(CmdEndQuery, endQuery<&DeviceDispatch::CmdEndQuery>),
      CLASP_HOOK_AS(CmdEndQueryIndexedEXT, endQuery<&DeviceDispatch::CmdEndQueryIndexedEXT>),
  };
  std::vector<Hook> hooks = {CLASP_ACTION_COMMANDS(CLASP_REDIRECT) CLASP_STATE_COMMANDS(CLASP_SET_STATE)};
  std::erase_if(hooks, [&](const Hook& hook) { return std::ranges::contains(special, hook.name, &Hook::name); });
  hooks.append_range(special);
  interceptAtBottom(device, hooks, next);
  device.commandPools.addPart<Recording>();
}

}  // namespace

bool canSplit(const CommandBuffer& buffer) {
  return buffer.state.predication != Predication::kUnpausable || buffer.part<Recording>().inheritsPredicate;
}

void split(CommandBuffer& buffer, Interlude interlude) {
  auto& recording = buffer.part<Recording>();
  if (!recording.stateIsWhole) throw std::bad_alloc();
  Splitter& splitter = Splitter::of(buffer.device);
  const VkCommandBuffer previous = recording.current();
  const Injection pausesConditionalRendering(buffer);
  beginSequel(recording, std::move(interlude));
  for (const StateCommand& command : recording.state) {
    command.repeat(splitter.next, recording.current(), command.arguments);
  }
  for (const OpenQuery& open : recording.queries) {
    splitter.device.sayOnce("a query that is active across a TLAS build or copy counts only the work after it");
    restart(splitter.next, open, previous, recording.current());
  }
}

std::span<const Sequel> sequelsOf(VkCommandBuffer handle) {
  const Recording* recording = recordingOf(handle);
  return recording != nullptr ? recording->sequels : std::span<const Sequel>();
}

void interceptAtBottom(SimulatedDevice& device, HookTable hooks, DeviceDispatch& driver) {
  driver = device.vk;
  device.intercept(hooks, driver);
  for (const Hook& hook : hooks) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): intercept() has just found each name.
    const size_t slot = DeviceDispatch::slotOf(hook.name).value();
    if (driver.get(slot) != nullptr) device.vk.set(slot, hook.function);
  }
}

void startSplitRecording(SimulatedDevice& device) {
  device.require<UpdateTemplates>();
  device.require<Splitter>();
}

}  // namespace clasp::simulator
