#include "gpu/gpu_context.h"

#include <algorithm>

#include "vk/loader.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

/// Enough threads to fill a large GPU, and few enough that a pass with nothing to do is over in microseconds.
constexpr uint32_t kGroupsOnGpu = 1280;
/// A CPU has few threads to fill, and pays for each workgroup.
constexpr uint32_t kGroupsOnCpu = 128;

bool isCpu(const Device& device) {
  VkPhysicalDeviceProperties properties;
  device.instance.vk.GetPhysicalDeviceProperties(device.physicalDevice, &properties);
  return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

}  // namespace

GpuContext::GpuContext(const Device& device, const VkDeviceCreateInfo& info, VkDeviceSize budget)
    : memory(device, info, budget), device_(device), isCpu_(isCpu(device)) {
  const VkPipelineLayoutCreateInfo empty = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  throwIfFailed(device.vk.CreatePipelineLayout(device.handle, &empty, nullptr, &layout_));
}

GpuContext::~GpuContext() {
  for (const VkPipeline pipeline : pipelines_) device_.vk.DestroyPipeline(device_.handle, pipeline, nullptr);
  device_.vk.DestroyPipelineLayout(device_.handle, layout_, nullptr);
}

uint32_t GpuContext::groupsFor(uint64_t items) const {
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(divideUp<uint64_t>(items, kGroupSize), 1, isCpu_ ? kGroupsOnCpu : kGroupsOnGpu));
}

VkPipeline GpuContext::compile(uint64_t key, const Pass& pass, uint32_t window) {
  const std::lock_guard lock(mutex_);
  if (const VkPipeline raced = compiled_.find(key)) return raced;
  pipelines_.reserve(pipelines_.size() + 1);

  const VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = pass.code.size_bytes(),
                                           .pCode = pass.code.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  throwIfFailed(device_.vk.CreateShaderModule(device_.handle, &source, nullptr, &module));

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
  const VkResult result =
      device_.vk.CreateComputePipelines(device_.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  device_.vk.DestroyShaderModule(device_.handle, module, nullptr);
  throwIfFailed(result);
  pipelines_.push_back(pipeline);
  compiled_.insert(key, pipeline);
  return pipeline;
}

}  // namespace clasp
