#pragma once

#include <map>
#include <string>
#include <vector>

#include "vk/loader.h"

namespace clasp::validation {

struct VertexFormat {
  uint8_t bytes = 0;  // 0 if the device cannot build from it.
  uint8_t packedBytes = 0;
  uint8_t componentBytes = 0;
  uint8_t componentType = 0;
};

/// What the rules need to know about a device. It never changes.
class DeviceFacts {
 public:
  DeviceFacts(const Instance& instance, VkPhysicalDevice physical, const VkDeviceCreateInfo& info);

  /// `providers` is as in registry::Enumerant.
  bool provides(std::string_view providers) const;

  VertexFormat vertexFormat(uint32_t format) const {
    if (format < coreFormats_.size()) return coreFormats_[format];
    const auto found = otherFormats_.find(format);
    return found != otherFormats_.end() ? found->second : VertexFormat{};
  }

  /// The alignment of a VkClusterAccelerationStructureTypeNV, or 1 for any other value.
  uint32_t alignmentOf(uint32_t kind) const;

  std::string name;
  bool featureEnabled;
  bool partitionsEnabled;
  bool hasNullDescriptor;
  bool hasRayQuery;
  bool hasStatistics;
  bool hasDeviceFault;
  bool isMultiGpu;
  /// The device has an extension, or a revision of this one, that this build's registry doesn't know.
  bool newerThanRegistry = false;
  uint32_t validBuildFlags = 0;
  uint32_t queueCount = 0;
  uint32_t maxPartitionCount = 0;
  VkPhysicalDeviceClusterAccelerationStructurePropertiesNV limits;
  std::string vertexFormatNames;

 private:
  void findVertexFormats(const Instance& instance, VkPhysicalDevice physical);

  /// Enabled extensions and core versions.
  std::vector<std::string> providers_;
  std::array<VertexFormat, VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1> coreFormats_;
  std::map<uint32_t, VertexFormat> otherFormats_;
};

}  // namespace clasp::validation
