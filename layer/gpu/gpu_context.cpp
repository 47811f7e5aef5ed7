#include "gpu/gpu_context.h"

#include <algorithm>

#include "gpu/injected_memory.h"
#include "gpu/packed_spirv.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

/// Enough threads to fill a large GPU, and few enough that a pass with nothing to do is over in microseconds.
constexpr uint32_t kGroupsOnGpu = 1280;
static_assert(kGroupsOnGpu <= 1U << kGroupBits);
/// A CPU has few threads to fill, and pays for each workgroup.
constexpr uint32_t kGroupsOnCpu = 128;

bool isCpu(const Device& device) {
  VkPhysicalDeviceProperties properties;
  device.instance.vk.GetPhysicalDeviceProperties(device.physicalDevice, &properties);
  // Lavapipe has Mesa's own vendor ID, which it keeps when the simulator passes it off as a GPU.
  return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU || properties.vendorID == VK_VENDOR_ID_MESA;
}

}  // namespace

bool GpuContext::requestFeatures(const Device& device, DeviceRequest& request) {
  if (device.instance.apiVersion < VK_API_VERSION_1_1) return false;
  VkPhysicalDeviceVulkanMemoryModelFeatures model = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
  VkPhysicalDeviceFeatures2 supported = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &model};
  device.instance.vk.GetPhysicalDeviceFeatures2(device.physicalDevice, &supported);
  return request.enableShaderFeatures(supported.features, model.vulkanMemoryModelDeviceScope != VK_FALSE);
}

GpuContext::GpuContext(TrackedDevice& host, const VkDeviceCreateInfo& info, VkDeviceSize budget)
    : Feature(host), memory(host, info, budget), isCpu_(isCpu(host)) {}

void GpuContext::start() {
  device.buffers.setMirror(&table);
  device.commandPools.addPart<InjectedMemory>();
  trackStructures(device);
  followBindings();
}

GpuContext::~GpuContext() {
  device.buffers.setMirror(nullptr);
  for (const VkPipeline pipeline : pipelines_) device.vk.DestroyPipeline(device.handle, pipeline, nullptr);
  device.vk.DestroyPipelineLayout(device.handle, layout_, nullptr);
}

uint32_t GpuContext::groupsFor(uint64_t items) const {
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(divideUp<uint64_t>(items, kGroupSize), 1, isCpu_ ? kGroupsOnCpu : kGroupsOnGpu));
}

VkPipeline GpuContext::compile(uint64_t key, const Pass& pass, uint32_t window) {
  const std::lock_guard lock(mutex_);
  if (const VkPipeline raced = compiled_.find(key)) return raced;
  pipelines_.reserve(pipelines_.size() + 1);
  if (layout_ == VK_NULL_HANDLE) {
    const VkPipelineLayoutCreateInfo empty = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkPipelineLayout layout = VK_NULL_HANDLE;
    throwIfFailed(device.vk.CreatePipelineLayout(device.handle, &empty, nullptr, &layout));
    layout_ = layout;
  }

  const std::vector<uint32_t> code = unpackSpirv(pass.code);
  const VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = code.size() * sizeof(uint32_t),
                                           .pCode = code.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  throwIfFailed(device.vk.CreateShaderModule(device.handle, &source, nullptr, &module));

  const uint32_t constants[] = {window, pass.variant, isCpu_ ? VK_TRUE : VK_FALSE};
  const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
  const VkSpecializationInfo specialization = {std::size(entries), entries, sizeof constants, constants};
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module,
                "main", &specialization},
      .layout = layout_,
  };
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result = device.vk.CreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  device.vk.DestroyShaderModule(device.handle, module, nullptr);
  throwIfFailed(result);
  pipelines_.push_back(pipeline);
  compiled_.insert(key, pipeline);
  return pipeline;
}

}  // namespace clasp
