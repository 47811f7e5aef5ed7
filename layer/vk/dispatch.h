// The commands of the next layer that Clasp's layers call.
#pragma once

#include <vulkan/vulkan_core.h>

// clang-format off
#define CLASP_INSTANCE_COMMANDS(X) \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
  X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT) X(CreateDebugReportCallbackEXT) \
  X(DestroyDebugReportCallbackEXT) X(SetDebugUtilsObjectNameEXT) X(CmdBeginDebugUtilsLabelEXT) \
  X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT)

#define CLASP_DEVICE_COMMANDS(X) \
  X(DestroyDevice) X(GetDeviceQueue2) X(DeviceWaitIdle) X(GetDeviceFaultInfoEXT) \
  X(GetClusterAccelerationStructureBuildSizesNV) X(CmdBuildClusterAccelerationStructureIndirectNV) \
  X(CreateBuffer) X(DestroyBuffer) X(BindBufferMemory) X(BindBufferMemory2) X(GetBufferDeviceAddress) \
  X(GetBufferMemoryRequirements) X(AllocateMemory) X(FreeMemory) X(MapMemory) \
  X(CreateAccelerationStructureKHR) X(DestroyAccelerationStructureKHR) X(GetAccelerationStructureDeviceAddressKHR) \
  X(CmdBuildAccelerationStructuresKHR) X(CmdBuildAccelerationStructuresIndirectKHR) \
  X(CmdCopyAccelerationStructureKHR) X(CmdCopyMemoryToAccelerationStructureKHR) \
  X(CmdBuildAccelerationStructureNV) X(CmdBuildPartitionedAccelerationStructuresNV) \
  X(BuildAccelerationStructuresKHR) X(CopyAccelerationStructureKHR) X(CopyMemoryToAccelerationStructureKHR) \
  X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(ResetCommandBuffer) X(CmdExecuteCommands) \
  X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering) \
  X(CmdEndRendering) X(CmdBeginVideoCodingKHR) X(CmdEndVideoCodingKHR) \
  X(CmdBeginConditionalRenderingEXT) X(CmdEndConditionalRenderingEXT) \
  X(CreateQueryPool) X(DestroyQueryPool) X(CmdBeginQuery) X(CmdEndQuery) X(CmdBeginQueryIndexedEXT) \
  X(CmdEndQueryIndexedEXT) X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdPipelineBarrier) \
  X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdFillBuffer) X(CmdUpdateBuffer) X(CmdCopyBuffer) \
  X(CmdCopyBuffer2) X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysIndirect2KHR) X(CmdTraceRaysNV) \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreateShadersEXT) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
  X(CreateComputePipelines) X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR) \
  X(CreateRayTracingPipelinesNV) X(DestroyPipeline) X(DeferredOperationJoinKHR) X(GetDeferredOperationResultKHR) \
  X(QueueSubmit) X(QueueSubmit2) X(QueueBindSparse) X(QueueWaitIdle) X(CreateFence) X(DestroyFence) \
  X(WaitForFences) X(GetFenceStatus) X(WaitSemaphores) X(GetSemaphoreCounterValue) X(GetEventStatus) \
  X(GetQueryPoolResults) X(QueuePresentKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(WaitForPresentKHR) \
  X(WaitForPresent2KHR) X(CreateSwapchainKHR) X(CreateSharedSwapchainsKHR) X(GetSwapchainStatusKHR) \
  X(GetSwapchainCounterEXT) X(GetRefreshCycleDurationGOOGLE) X(GetPastPresentationTimingGOOGLE) \
  CLASP_RECENT_COMMANDS(X)

#ifdef VK_EXT_present_timing
#define CLASP_RECENT_COMMANDS(X) X(GetPastPresentationTimingEXT)
#else
#define CLASP_RECENT_COMMANDS(X)
#endif

// Commands newer than the oldest headers that Clasp builds with. The layers never read their one argument.
#define CLASP_OPAQUE_COMMANDS(X) X(CmdEndRendering2) X(CmdBeginConditionalRendering2)
// clang-format on

namespace clasp {

using OpaqueCommand = void(VKAPI_PTR*)(VkCommandBuffer, const void*);

#define CLASP_MEMBER(name) PFN_vk##name name = nullptr;
#define CLASP_OPAQUE_MEMBER(name) OpaqueCommand name = nullptr;

// A member named without a suffix also stands for its KHR and EXT aliases. An unavailable command is null.

struct InstanceDispatch {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
  CLASP_INSTANCE_COMMANDS(CLASP_MEMBER)
  void load(VkInstance instance, PFN_vkGetInstanceProcAddr next, uint32_t apiVersion);
};

struct DeviceDispatch {
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr = nullptr;
  CLASP_DEVICE_COMMANDS(CLASP_MEMBER)
  CLASP_OPAQUE_COMMANDS(CLASP_OPAQUE_MEMBER)
  void load(VkDevice device, PFN_vkGetDeviceProcAddr next);
};

#undef CLASP_MEMBER
#undef CLASP_OPAQUE_MEMBER

}  // namespace clasp
