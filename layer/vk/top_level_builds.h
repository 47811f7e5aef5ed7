#pragma once

#include <vulkan/vulkan_core.h>

namespace clasp {

/// The geometry of a TLAS build whose instances are VkAccelerationStructureInstanceKHR, or else null.
inline const VkAccelerationStructureGeometryKHR* plainInstancesOf(
    const VkAccelerationStructureBuildGeometryInfoKHR& info) {
  if (info.type != VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR || info.geometryCount != 1) return nullptr;
  if ((info.flags & VK_BUILD_ACCELERATION_STRUCTURE_MOTION_BIT_NV) != 0) return nullptr;
  const VkAccelerationStructureGeometryKHR* geometry =
      info.ppGeometries != nullptr ? *info.ppGeometries : info.pGeometries;
  return geometry != nullptr && geometry->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR ? geometry : nullptr;
}

}  // namespace clasp
