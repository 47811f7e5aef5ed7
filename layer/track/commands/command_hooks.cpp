// Follows command buffers through their lifetime, and the scopes and bindings that cluster commands depend on.
#include "track/commands/noting.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

struct CommandHooks : Feature<CommandHooks, TrackedDevice> {
  explicit CommandHooks(TrackedDevice& host);
};

VKAPI_ATTR VkResult VKAPI_CALL CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                                                 const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  auto& self = CommandHooks::of(handle);
  const VkResult result = self.next.CreateCommandPool(handle, info, allocator, pool);
  if (result == VK_SUCCESS) self.device.commandPools.create(*pool, *info);
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                                              const VkAllocationCallbacks* allocator) {
  auto& self = CommandHooks::of(handle);
  self.device.commandPools.destroy(pool);
  self.next.DestroyCommandPool(handle, pool, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL ResetCommandPool(VkDevice handle, VkCommandPool pool, VkCommandPoolResetFlags flags) {
  auto& self = CommandHooks::of(handle);
  self.device.commandPools.reset(pool, (flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT) != 0);
  return self.next.ResetCommandPool(handle, pool, flags);
}

VKAPI_ATTR VkResult VKAPI_CALL AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                                                      VkCommandBuffer* buffers) {
  auto& self = CommandHooks::of(handle);
  const VkResult result = self.next.AllocateCommandBuffers(handle, info, buffers);
  if (result == VK_SUCCESS) self.device.commandPools.allocate(*info, buffers);
  return result;
}

VKAPI_ATTR void VKAPI_CALL FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                              const VkCommandBuffer* buffers) {
  auto& self = CommandHooks::of(handle);
  self.device.commandPools.free(pool, {buffers, count});
  self.next.FreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR VkResult VKAPI_CALL EndCommandBuffer(VkCommandBuffer handle) {
  const VkResult result = CommandHooks::of(handle).next.EndCommandBuffer(handle);
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) return result;
  buffer->state.recording = false;
  return result == VK_SUCCESS && buffer->state.outOfMemory ? VK_ERROR_OUT_OF_DEVICE_MEMORY : result;
}

constexpr auto kBegin = [](CommandBuffer& buffer, const VkCommandBufferBeginInfo* info) {
  buffer.reset();
  RecordingState& state = buffer.state;
  state.recording = true;
  // A primary command buffer ignores both the flag and the pointer, which may then be junk.
  if (!buffer.isSecondary || info->pInheritanceInfo == nullptr) return;
  state.inRenderPass = (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
  const auto* predicate = findInChain<VkCommandBufferInheritanceConditionalRenderingInfoEXT>(
      info->pInheritanceInfo->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
  if (predicate != nullptr && predicate->conditionalRenderingEnable != VK_FALSE) {
    state.predication = Predication::kUnpausable;
  }
};

constexpr auto kReset = [](CommandBuffer& buffer, VkCommandBufferResetFlags flags) {
  (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT) != 0 ? buffer.release() : buffer.reset();
};

constexpr auto kBeginRenderPass = [](CommandBuffer& buffer, auto... /*arguments*/) {
  buffer.state.inRenderPass = buffer.state.hasRendered = true;
  buffer.state.suspended = buffer.state.willSuspend = false;
};

constexpr auto kBeginRendering = [](CommandBuffer& buffer, const VkRenderingInfo* info) {
  kBeginRenderPass(buffer);
  buffer.state.willSuspend = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
};

constexpr auto kEndRenderPass = [](CommandBuffer& buffer, auto... /*arguments*/) {
  buffer.state.inRenderPass = false;
  buffer.state.suspended = buffer.state.willSuspend;
};

constexpr auto kBeginVideo = [](CommandBuffer& buffer, auto /*info*/) { buffer.state.inVideoCoding = true; };
constexpr auto kEndVideo = [](CommandBuffer& buffer, auto /*info*/) { buffer.state.inVideoCoding = false; };

constexpr auto kBindPipeline = [](CommandBuffer& buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) buffer.state.rayTracingPipeline = pipeline;
  if (point != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  buffer.state.computePipeline = pipeline;
  buffer.state.computeShader = VK_NULL_HANDLE;
};

constexpr auto kExecuteCommands = [](CommandBuffer& buffer, uint32_t count, const VkCommandBuffer* handles) {
  buffer.execute({handles, count});
};

CommandHooks::CommandHooks(TrackedDevice& host) : Feature(host) {
  intercept({
      CLASP_HOOK(CreateCommandPool),
      CLASP_HOOK(DestroyCommandPool),
      CLASP_HOOK(ResetCommandPool),
      CLASP_HOOK(AllocateCommandBuffers),
      CLASP_HOOK(FreeCommandBuffers),
      CLASP_HOOK(EndCommandBuffer),
      CLASP_NOTE(BeginCommandBuffer, kBegin),
      CLASP_NOTE(ResetCommandBuffer, kReset),
      CLASP_NOTE(CmdBeginRenderPass, kBeginRenderPass),
      CLASP_NOTE(CmdBeginRenderPass2, kBeginRenderPass),
      CLASP_NOTE(CmdBeginRendering, kBeginRendering),
      CLASP_NOTE(CmdEndRenderPass, kEndRenderPass),
      CLASP_NOTE(CmdEndRenderPass2, kEndRenderPass),
      CLASP_NOTE(CmdEndRendering, kEndRenderPass),
      CLASP_NOTE(CmdEndRendering2, kEndRenderPass),
      CLASP_NOTE(CmdBeginVideoCodingKHR, kBeginVideo),
      CLASP_NOTE(CmdEndVideoCodingKHR, kEndVideo),
      CLASP_NOTE(CmdBindPipeline, kBindPipeline),
      CLASP_NOTE(CmdExecuteCommands, kExecuteCommands),
  });
}

}  // namespace

void trackCommandBuffers(TrackedDevice& device) { device.require<CommandHooks>(); }

}  // namespace clasp
