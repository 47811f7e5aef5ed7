// A layer that stands between Clasp and the simulator, and does what a test's Script says.
#include <vulkan/vk_icd.h>

#include <algorithm>
#include <map>

#include "script.h"
#include "vk/loader.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

using test::Script;

struct ScriptedDevice final : Device {
  ScriptedDevice(Instance& parent, VkPhysicalDevice physical, Script& given)
      : Device(parent, physical), script(given) {}
  static ScriptedDevice& of(const void* handle) { return static_cast<ScriptedDevice&>(Device::of(handle)); }

  void adjust(DeviceRequest& request) override {
    // A group of devices is faked too.
    for (const char* faked : {test::kFutureExtension, kFaultReportsExtension, "VK_EXT_opacity_micromap",
                              "VK_KHR_video_queue", "VK_NV_ray_tracing", "VK_NV_ray_tracing_motion_blur"}) {
      request.removeExtension(faked, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    }
    if (!script.hasClusters) return;
    request.removeExtension(VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV);
  }
  void start(const VkDeviceCreateInfo& info) override;

  bool fails() const { return script.callsUntilFailure > 0 && script.callsUntilFailure.fetch_sub(1) == 1; }
  VkQueue real(VkQueue queue) const { return static_cast<const void*>(queue) == &aliasQueue ? firstQueue : queue; }

  Script& script;
  std::mutex mutex;
  std::map<VkDeviceMemory, int64_t> allocations;
  std::function<VkResult()> deferred;
  VkQueue firstQueue = VK_NULL_HANDLE;
  /// A second handle for the first queue. The loader stores its dispatch pointer here.
  uintptr_t aliasQueue = ICD_LOADER_MAGIC;
};

struct ScriptedInstance final : Instance {
  explicit ScriptedInstance(Script& given) : script(given) {}
  static ScriptedInstance& of(const void* handle) { return static_cast<ScriptedInstance&>(Instance::of(handle)); }

  std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& /*info*/) override {
    return std::make_unique<ScriptedDevice>(*this, physical, script);
  }

  Script& script;
};

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer, uint32_t* count,
                                            VkExtensionProperties* properties) {
  const auto& instance = ScriptedInstance::of(physical);
  const VkResult result = instance.vk.EnumerateDeviceExtensionProperties(physical, layer, count, properties);
  for (auto& offered : std::span(properties, properties != nullptr ? *count : 0)) {
    offered.specVersion += instance.script.addedRevisions;
    if (instance.script.hasClusters && std::string_view(offered.extensionName) == VK_KHR_MAINTENANCE_1_EXTENSION_NAME) {
      offered = {VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME, 4};
    }
  }
  return result;
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  const auto& instance = ScriptedInstance::of(physical);
  instance.vk.GetPhysicalDeviceFeatures2(physical, features);
  if (instance.script.lacksInt64) features->features.shaderInt64 = VK_FALSE;
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t* count,
                                            VkQueueFamilyProperties* properties) {
  auto families =
      enumerate<VkQueueFamilyProperties>(Instance::of(physical).vk.GetPhysicalDeviceQueueFamilyProperties, physical);
  families.resize(Script::kTransferFamily + 1);
  families.back() = {VK_QUEUE_TRANSFER_BIT, 1};
  if (properties == nullptr || *count > families.size()) *count = static_cast<uint32_t>(families.size());
  if (properties != nullptr) std::copy_n(families.begin(), *count, properties);
}

template <auto Next, typename Handle, typename... Args>
VkResult mayFail(Handle handle, Args... args) {
  auto& device = ScriptedDevice::of(handle);
  return device.fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY : (device.vk.*Next)(handle, args...);
}

template <auto Next, typename... Args>
VkResult countWait(VkDevice handle, Args... args) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.waits;
  return (device.vk.*Next)(handle, args...);
}

template <typename... Args>
void ignore(Args... /*args*/) {}

template <typename... Args>
VkResult succeed(Args... /*args*/) {
  return VK_SUCCESS;
}

void GetClusterAccelerationStructureBuildSizesNV(VkDevice handle,
                                                 const VkClusterAccelerationStructureInputInfoNV* input,
                                                 VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.queries;
  device.vk.GetClusterAccelerationStructureBuildSizesNV(handle, input, sizes);
  if (device.script.needsNoScratch) sizes->buildScratchSize = sizes->updateScratchSize = 0;
}

void GetPartitionedAccelerationStructuresBuildSizesNV(VkDevice handle,
                                                      const VkPartitionedAccelerationStructureInstancesInputNV* input,
                                                      VkAccelerationStructureBuildSizesInfoKHR* sizes) {
  auto& device = ScriptedDevice::of(handle);
  device.vk.GetPartitionedAccelerationStructuresBuildSizesNV(handle, input, sizes);
  if (device.script.needsNoScratch) sizes->buildScratchSize = 0;
}

void CmdBuildClusterAccelerationStructureIndirectNV(VkCommandBuffer handle,
                                                    const VkClusterAccelerationStructureCommandsInfoNV* info) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.builds;
  device.script.observe(handle, Script::kBeforeBuild);
  if (!device.script.ignoresBuilds) device.vk.CmdBuildClusterAccelerationStructureIndirectNV(handle, info);
  device.script.observe(handle, Script::kAfterBuild);
}

void CmdBuildPartitionedAccelerationStructuresNV(VkCommandBuffer handle,
                                                 const VkBuildPartitionedAccelerationStructureInfoNV* info) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.builds;
  device.script.operationCountAddress = info->srcInfosCount;
  device.script.observe(handle, Script::kBeforeBuild);
  if (!device.script.ignoresBuilds) device.vk.CmdBuildPartitionedAccelerationStructuresNV(handle, info);
  device.script.observe(handle, Script::kAfterBuild);
}

template <auto Next, typename... Args>
void unlessIgnored(VkCommandBuffer handle, Args... args) {
  auto& device = ScriptedDevice::of(handle);
  if (!device.script.ignoresTopLevels) (device.vk.*Next)(handle, args...);
}

template <typename... Args>
void CmdDispatchBase(VkCommandBuffer handle, Args... args) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.dispatches;
  device.vk.CmdDispatchBase(handle, args...);
  device.script.observe(handle, Script::kAfterDispatch);
}

VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                        VkDeviceMemory* memory) {
  const VkResult result = mayFail<&DeviceDispatch::AllocateMemory>(handle, info, allocator, memory);
  auto& device = ScriptedDevice::of(handle);
  const std::lock_guard lock(device.mutex);
  if (result == VK_SUCCESS) {
    device.script.deviceBytes += device.allocations[*memory] = static_cast<int64_t>(info->allocationSize);
  }
  return result;
}

void FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  auto& device = ScriptedDevice::of(handle);
  const std::lock_guard lock(device.mutex);
  if (const auto node = device.allocations.extract(memory)) device.script.deviceBytes -= node.mapped();
  device.vk.FreeMemory(handle, memory, allocator);
}

VkResult CreateAccelerationStructureKHR(VkDevice handle, const VkAccelerationStructureCreateInfoKHR* info,
                                        const VkAllocationCallbacks* allocator, VkAccelerationStructureKHR* structure) {
  auto& device = ScriptedDevice::of(handle);
  ++device.script.structures;
  return device.vk.CreateAccelerationStructureKHR(handle, info, allocator, structure);
}

/// Every pool is really an unprotected one of the first family.
VkResult CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks* allocator,
                           VkCommandPool* pool) {
  const VkCommandPoolCreateInfo plain = {info->sType, nullptr, info->flags & ~VK_COMMAND_POOL_CREATE_PROTECTED_BIT, 0};
  return mayFail<&DeviceDispatch::CreateCommandPool>(handle, &plain, allocator, pool);
}

void GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  auto& device = ScriptedDevice::of(handle);
  if (info->queueIndex != Script::kAliasQueueIndex) return device.vk.GetDeviceQueue2(handle, info, queue);
  const VkDeviceQueueInfo2 first = {info->sType};
  device.vk.GetDeviceQueue2(handle, &first, &device.firstQueue);
  *queue = reinterpret_cast<VkQueue>(&device.aliasQueue);
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  return mayFail<&DeviceDispatch::QueueSubmit>(ScriptedDevice::of(queue).real(queue), count, batches, fence);
}

VkResult QueueWaitIdle(VkQueue queue) {
  auto& device = ScriptedDevice::of(queue);
  ++device.script.waits;
  const VkResult result = mayFail<&DeviceDispatch::QueueWaitIdle>(device.real(queue));
  return result != VK_SUCCESS ? result : device.script.waitResult;
}

template <typename... Args>
VkResult CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation, Args... args) {
  auto& device = ScriptedDevice::of(handle);
  if (!device.script.defersPipelines) return device.vk.CreateRayTracingPipelinesKHR(handle, operation, args...);
  device.deferred = [=, &device] { return device.vk.CreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, args...); };
  return VK_OPERATION_DEFERRED_KHR;
}

VkResult DeferredOperationJoinKHR(VkDevice handle, VkDeferredOperationKHR /*operation*/) {
  return ScriptedDevice::of(handle).deferred();
}

VkResult GetDeviceFaultReportsKHR(VkDevice handle, uint64_t /*timeout*/, uint32_t* count, FaultReport* reports) {
  std::vector<FaultReport>& waiting = ScriptedDevice::of(handle).script.faultReports;
  *count = static_cast<uint32_t>(waiting.size());
  if (reports != nullptr) std::ranges::copy(std::exchange(waiting, {}), reports);
  return *count != 0 ? VK_SUCCESS : VK_TIMEOUT;
}

#define CLASP_MAY_FAIL(name) CLASP_HOOK_AS(name, mayFail<&DeviceDispatch::name>)
#define CLASP_COUNT_WAIT(name) CLASP_HOOK_AS(name, countWait<&DeviceDispatch::name>)
#define CLASP_IGNORE(name) CLASP_HOOK_AS(name, ignore, true)

void ScriptedDevice::start(const VkDeviceCreateInfo& /*info*/) {
  const Hook table[] = {
      CLASP_HOOK(GetClusterAccelerationStructureBuildSizesNV),
      CLASP_HOOK_AS(CmdBuildClusterAccelerationStructureIndirectNV, CmdBuildClusterAccelerationStructureIndirectNV,
                    script.hasClusters),
      CLASP_HOOK(CmdBuildPartitionedAccelerationStructuresNV),
      CLASP_HOOK(GetPartitionedAccelerationStructuresBuildSizesNV),
      CLASP_HOOK_AS(CmdBuildAccelerationStructuresKHR,
                    unlessIgnored<&DeviceDispatch::CmdBuildAccelerationStructuresKHR>),
      CLASP_HOOK_AS(CmdTraceRaysKHR, unlessIgnored<&DeviceDispatch::CmdTraceRaysKHR>),
      CLASP_HOOK(CmdDispatchBase),
      CLASP_HOOK(AllocateMemory),
      CLASP_HOOK(FreeMemory),
      CLASP_HOOK(CreateAccelerationStructureKHR),
      CLASP_HOOK(CreateCommandPool),
      CLASP_HOOK(GetDeviceQueue2),
      CLASP_HOOK(QueueSubmit),
      CLASP_HOOK(QueueWaitIdle),
      CLASP_HOOK(CreateRayTracingPipelinesKHR),
      CLASP_HOOK(DeferredOperationJoinKHR),
      CLASP_COUNT_WAIT(DeviceWaitIdle),
      CLASP_COUNT_WAIT(WaitForFences),
      CLASP_COUNT_WAIT(WaitSemaphores),
      CLASP_MAY_FAIL(CreateBuffer),
      CLASP_MAY_FAIL(BindBufferMemory),
      CLASP_MAY_FAIL(MapMemory),
      CLASP_MAY_FAIL(CreateShaderModule),
      CLASP_MAY_FAIL(CreatePipelineLayout),
      CLASP_MAY_FAIL(CreateComputePipelines),
      CLASP_MAY_FAIL(AllocateCommandBuffers),
      CLASP_MAY_FAIL(BeginCommandBuffer),
      CLASP_MAY_FAIL(EndCommandBuffer),
      CLASP_MAY_FAIL(CreateFence),
      CLASP_IGNORE(CmdBeginVideoCodingKHR),
      CLASP_IGNORE(CmdEndVideoCodingKHR),
      CLASP_IGNORE(CmdTraceRaysNV),
      CLASP_HOOK_AS(WriteResourceDescriptorsEXT, succeed, true),
      makeHook<GetFaultReports>("vkGetDeviceFaultReportsKHR", GetDeviceFaultReportsKHR, true),
  };
  // These are the only hooks, so they call `vk` themselves.
  DeviceDispatch unused;
  intercept(table, unused);
}

}  // namespace

std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& info) {
  static const Hook table[] = {
      CLASP_HOOK(EnumerateDeviceExtensionProperties),
      CLASP_HOOK(GetPhysicalDeviceFeatures2),
      CLASP_HOOK(GetPhysicalDeviceQueueFamilyProperties),
  };
  const auto* settings =
      findInChain<VkLayerSettingsCreateInfoEXT>(info.pNext, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT);
  for (const VkLayerSettingEXT& setting : std::span(settings->pSettings, settings->settingCount)) {
    if (std::string_view(setting.pLayerName) != test::kScriptedDriver) continue;
    auto instance = std::make_unique<ScriptedInstance>(**static_cast<Script* const*>(setting.pValues));
    instance->hooks = {table};
    return instance;
  }
  throw VulkanError(VK_ERROR_INITIALIZATION_FAILED);
}

}  // namespace clasp
