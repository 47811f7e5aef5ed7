// Tells the BufferTracker where each VkAccelerationStructureKHR is.
#include "track/tracked_device.h"

namespace clasp {
namespace {

struct StructureHooks : Feature<StructureHooks, TrackedDevice> {
  explicit StructureHooks(TrackedDevice& host);
};

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
GetAccelerationStructureDeviceAddressKHR(VkDevice handle, const VkAccelerationStructureDeviceAddressInfoKHR* info) {
  auto& self = StructureHooks::of(handle);
  const VkDeviceAddress address = self.next.GetAccelerationStructureDeviceAddressKHR(handle, info);
  self.device.buffers.placeStructure(info->accelerationStructure, address);
  return address;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateAccelerationStructureKHR(VkDevice handle,
                                                              const VkAccelerationStructureCreateInfoKHR* info,
                                                              const VkAllocationCallbacks* allocator,
                                                              VkAccelerationStructureKHR* structure) {
  auto& self = StructureHooks::of(handle);
  const VkResult result = self.next.CreateAccelerationStructureKHR(handle, info, allocator, structure);
  if (result != VK_SUCCESS) return result;
  // The driver may be asked for the address only if the buffer is wholly bound.
  if (self.device.buffers.addStructure(*structure, info->buffer, info->offset, info->size)) {
    const VkAccelerationStructureDeviceAddressInfoKHR query = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = *structure};
    GetAccelerationStructureDeviceAddressKHR(handle, &query);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyAccelerationStructureKHR(VkDevice handle, VkAccelerationStructureKHR structure,
                                                           const VkAllocationCallbacks* allocator) {
  auto& self = StructureHooks::of(handle);
  self.device.buffers.removeStructure(structure);
  self.device.objectDestroyed(VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, handleBits(structure));
  self.next.DestroyAccelerationStructureKHR(handle, structure, allocator);
}

StructureHooks::StructureHooks(TrackedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(CreateAccelerationStructureKHR), CLASP_HOOK(DestroyAccelerationStructureKHR),
             CLASP_HOOK(GetAccelerationStructureDeviceAddressKHR)});
}

}  // namespace

void trackStructures(TrackedDevice& device) { device.require<StructureHooks>(); }

}  // namespace clasp
