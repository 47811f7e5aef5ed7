#include "validation/engine/device_facts.h"

#include <vulkan/utility/vk_format_utils.h>

#include <algorithm>

#include "base/text.h"
#include "validation/report/faults.h"
#include "vk/registry.h"

namespace clasp::validation {
namespace {

VertexFormat describeFormat(VkFormat format) {
  const uint32_t bytes = std::max(vkuFormatTexelBlockSize(format), 1U);
  const uint32_t components = std::max(vkuFormatComponentCount(format), 1U);
  const uint32_t componentBytes = vkuFormatIsPacked(format) ? bytes : std::max(bytes / components, 1U);
  uint32_t type = kComponentOther;
  if (!vkuFormatIsPacked(format) && components > 1) {
    if (vkuFormatIsSFLOAT(format) && componentBytes == 4) type = kComponentFloat;
    if (vkuFormatIsSFLOAT(format) && componentBytes == 2) type = kComponentHalf;
    if (vkuFormatIsSNORM(format) && componentBytes == 2) type = kComponentSnorm16;
  }
  // A position has three components, so a fourth need not be inside the buffer.
  const uint32_t positionBytes = std::min(bytes, 3 * componentBytes);
  return {static_cast<uint8_t>(positionBytes), static_cast<uint8_t>(bytes), static_cast<uint8_t>(componentBytes),
          static_cast<uint8_t>(type)};
}

}  // namespace

DeviceFacts::DeviceFacts(const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& info)
    : featureEnabled(enablesClusterFeature(info)),
      partitionsEnabled(enablesPartitionFeature(info)),
      hasNullDescriptor(enablesNullDescriptor(info)),
      hasRayQuery(enablesExtension(info, VK_KHR_RAY_QUERY_EXTENSION_NAME)),
      hasStatistics(coreFeatures(info).pipelineStatisticsQuery != VK_FALSE),
      hasDeviceFault(enablesExtension(info, VK_EXT_DEVICE_FAULT_EXTENSION_NAME)),
      limits{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_PROPERTIES_NV},
      providers_(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount) {
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDevicePartitionedAccelerationStructurePropertiesNV partitions = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_PROPERTIES_NV};
  if (provides(VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME)) properties.pNext = &limits;
  if (provides(VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME))
    partitions.pNext = std::exchange(properties.pNext, &partitions);
  instance.vk.GetPhysicalDeviceProperties2(physical, &properties);
  maxPartitionCount = partitions.maxPartitionCount;
  name = properties.properties.deviceName;
  const auto* group =
      findInChain<VkDeviceGroupDeviceCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  isMultiGpu = group != nullptr && group->physicalDeviceCount > 1;

  for (const auto& family : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount))
    queueCount += family.queueCount;

  const auto isUnknown = [](const std::string& extension) {
    const auto known = registry::extensions();
    return std::find(known.begin(), known.end(), extension) == known.end();
  };
  newerThanRegistry = std::any_of(providers_.begin(), providers_.end(), isUnknown) ||
                      instance.extensionRevision(physical, VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME) >
                          VK_NV_CLUSTER_ACCELERATION_STRUCTURE_SPEC_VERSION;

  const uint32_t version = std::min(instance.apiVersion, properties.properties.apiVersion);
  for (uint32_t minor = 0; minor <= VK_API_VERSION_MINOR(version); ++minor) {
    providers_.push_back("VK_VERSION_1_" + std::to_string(minor));
  }
  for (const registry::Enumerant& flag : registry::buildFlags()) {
    if (provides(flag.providers())) validBuildFlags |= flag.value;
  }
  findVertexFormats(instance, physical);
}

bool DeviceFacts::provides(std::string_view providers) const {
  const std::vector<std::string> any = split(providers, " ");
  return any.empty() || std::find_first_of(any.begin(), any.end(), providers_.begin(), providers_.end()) != any.end();
}

uint32_t DeviceFacts::alignmentOf(uint32_t kind) const {
  const uint32_t alignment = kind == kKindCluster       ? limits.clusterByteAlignment
                             : kind == kKindTemplate    ? limits.clusterTemplateByteAlignment
                             : kind == kKindBottomLevel ? limits.clusterBottomLevelByteAlignment
                                                        : 1;
  return std::max(alignment, 1U);
}

void DeviceFacts::findVertexFormats(const Instance& instance, VkPhysicalDevice physical) {
  for (const registry::Enumerant& known : registry::formats()) {
    if (known.value == VK_FORMAT_UNDEFINED || !provides(known.providers())) continue;
    const auto format = static_cast<VkFormat>(known.value);
    VkFormatProperties properties = {};
    instance.vk.GetPhysicalDeviceFormatProperties(physical, format, &properties);
    if ((properties.bufferFeatures & VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR) == 0) continue;
    (known.value < coreFormats_.size() ? coreFormats_[known.value] : otherFormats_[known.value]) =
        describeFormat(format);
    vertexFormatNames += (vertexFormatNames.empty() ? "" : ", ") + std::string(known.name());
  }
}

}  // namespace clasp::validation
