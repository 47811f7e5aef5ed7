// Keeps the BufferTracker current. State goes before a handle is destroyed, since another thread may get the same one.
#include "track/tracked_device.h"

namespace clasp {
namespace {

VkDeviceAddress addressOf(const ClusterDevice& device, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
  return device.vk.GetBufferDeviceAddress(device.handle, &info);
}

/// The layer asks for the address itself, because a program can work one out from an alias and never ask.
void noteBound(ClusterDevice& device, VkBuffer buffer, VkDeviceMemory memory) {
  device.buffers.bind(buffer, memory, [&] { return addressOf(device, buffer); });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                                            const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  auto& device = ClusterDevice::of(handle);
  const VkResult result = device.vk.CreateBuffer(handle, info, allocator, buffer);
  if (result != VK_SUCCESS) return result;
  const auto* wide =
      findInChain<VkBufferUsageFlags2CreateInfo>(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
  const VkBufferUsageFlags2 usage = wide != nullptr ? wide->usage : info->usage;
  if ((usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0) {
    const bool sparse = (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0;
    device.buffers.create(*buffer, info->size, usage, sparse ? addressOf(device, *buffer) : 0);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  auto& device = ClusterDevice::of(handle);
  device.buffers.destroy(buffer);
  device.objectDestroyed(VK_OBJECT_TYPE_BUFFER, handleBits(buffer));
  device.vk.DestroyBuffer(handle, buffer, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                                VkDeviceSize offset) {
  auto& device = ClusterDevice::of(handle);
  const VkResult result = device.vk.BindBufferMemory(handle, buffer, memory, offset);
  if (result == VK_SUCCESS) noteBound(device, buffer, memory);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  auto& device = ClusterDevice::of(handle);
  const VkResult result = device.vk.BindBufferMemory2(handle, count, infos);
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count)) {
    const auto* status = findInChain<VkBindMemoryStatus>(info.pNext, VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS);
    const bool bound = result == VK_SUCCESS || (status != nullptr && *status->pResult == VK_SUCCESS);
    if (bound) noteBound(device, info.buffer, info.memory);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  auto& device = ClusterDevice::of(handle);
  device.buffers.freeMemory(memory);
  device.vk.FreeMemory(handle, memory, allocator);
}

VKAPI_ATTR VkDeviceAddress VKAPI_CALL
GetAccelerationStructureDeviceAddressKHR(VkDevice handle, const VkAccelerationStructureDeviceAddressInfoKHR* info) {
  auto& device = ClusterDevice::of(handle);
  const VkDeviceAddress address = device.vk.GetAccelerationStructureDeviceAddressKHR(handle, info);
  device.buffers.addOrdinaryStructure(info->accelerationStructure, address);
  return address;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateAccelerationStructureKHR(VkDevice handle,
                                                              const VkAccelerationStructureCreateInfoKHR* info,
                                                              const VkAllocationCallbacks* allocator,
                                                              VkAccelerationStructureKHR* structure) {
  auto& device = ClusterDevice::of(handle);
  const VkResult result = device.vk.CreateAccelerationStructureKHR(handle, info, allocator, structure);
  if (result == VK_SUCCESS && device.buffers.hasAddress(info->buffer)) {
    const VkAccelerationStructureDeviceAddressInfoKHR query = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, .accelerationStructure = *structure};
    GetAccelerationStructureDeviceAddressKHR(handle, &query);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyAccelerationStructureKHR(VkDevice handle, VkAccelerationStructureKHR structure,
                                                           const VkAllocationCallbacks* allocator) {
  auto& device = ClusterDevice::of(handle);
  device.buffers.removeOrdinaryStructure(structure);
  device.objectDestroyed(VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, handleBits(structure));
  device.vk.DestroyAccelerationStructureKHR(handle, structure, allocator);
}

}  // namespace

HookTable bufferHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(CreateBuffer),      CLASP_HOOK(DestroyBuffer), CLASP_HOOK(BindBufferMemory),
      CLASP_HOOK(BindBufferMemory2), CLASP_HOOK(FreeMemory),
  };
  return hooks;
}

HookTable ordinaryStructureHooks() {
  static const Hook hooks[] = {
      CLASP_HOOK(CreateAccelerationStructureKHR),
      CLASP_HOOK(DestroyAccelerationStructureKHR),
      CLASP_HOOK(GetAccelerationStructureDeviceAddressKHR),
  };
  return hooks;
}

}  // namespace clasp
