// Keeps the BufferTracker current. State goes before a handle is destroyed, since another thread may get the same one.
#include "track/tracked_device.h"

namespace clasp {
namespace {

struct BufferHooks : Feature<BufferHooks, TrackedDevice> {
  explicit BufferHooks(TrackedDevice& host);
};

VkDeviceAddress addressOf(const TrackedDevice& device, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
  return device.vk.GetBufferDeviceAddress(device.handle, &info);
}

/// The layer asks for the address itself, because a program can work one out from an alias and never ask.
void noteBound(TrackedDevice& device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  device.buffers.bind(buffer, memory, offset, [&] { return addressOf(device, buffer); });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                                            const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  auto& self = BufferHooks::of(handle);
  const VkResult result = self.next.CreateBuffer(handle, info, allocator, buffer);
  if (result != VK_SUCCESS) return result;
  const auto* wide =
      findInChain<VkBufferUsageFlags2CreateInfo>(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
  const VkBufferUsageFlags2 usage = wide != nullptr ? wide->usage : info->usage;
  const bool sparse = (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0;
  const bool addressable = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  // A buffer with no address matters only as a way to overwrite another's memory.
  if (addressable || (!sparse && (usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) != 0)) {
    self.device.buffers.create(*buffer, info->size, usage, sparse ? addressOf(self.device, *buffer) : 0);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL DestroyBuffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  auto& self = BufferHooks::of(handle);
  self.device.buffers.destroy(buffer);
  self.device.objectDestroyed(VK_OBJECT_TYPE_BUFFER, handleBits(buffer));
  self.next.DestroyBuffer(handle, buffer, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                                VkDeviceSize offset) {
  auto& self = BufferHooks::of(handle);
  const VkResult result = self.next.BindBufferMemory(handle, buffer, memory, offset);
  if (result == VK_SUCCESS) noteBound(self.device, buffer, memory, offset);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory2(VkDevice handle, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  auto& self = BufferHooks::of(handle);
  const VkResult result = self.next.BindBufferMemory2(handle, count, infos);
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count)) {
    const auto* status = findInChain<VkBindMemoryStatus>(info.pNext, VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS);
    const bool bound = result == VK_SUCCESS || (status != nullptr && *status->pResult == VK_SUCCESS);
    if (bound) noteBound(self.device, info.buffer, info.memory, info.memoryOffset);
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  auto& self = BufferHooks::of(handle);
  self.device.buffers.freeMemory(memory);
  self.next.FreeMemory(handle, memory, allocator);
}

BufferHooks::BufferHooks(TrackedDevice& host) : Feature(host) {
  intercept({CLASP_HOOK(CreateBuffer), CLASP_HOOK(DestroyBuffer), CLASP_HOOK(BindBufferMemory),
             CLASP_HOOK(BindBufferMemory2), CLASP_HOOK(FreeMemory)});
}

}  // namespace

void trackBuffers(TrackedDevice& device) { device.require<BufferHooks>(); }

}  // namespace clasp
