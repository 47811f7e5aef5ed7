#include "kit/buffer.h"

#include <cstring>
#include <utility>

namespace kit {
namespace {

constexpr VkDeviceSize kAlignment = 1024;

}  // namespace

Memory::Memory(const Device& device, VkDeviceSize size, uint32_t types, Placement placement) : device_(device) {
  const VkMemoryPropertyFlags wanted = placement == Placement::kDeviceLocal ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                                                            : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                                                  VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                                                                  VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(device.physical, &properties);
  uint32_t type = 0;
  while ((types >> type & 1) == 0 || (properties.memoryTypes[type].propertyFlags & wanted) != wanted) {
    if (++type == properties.memoryTypeCount) throw Error(VK_ERROR_FEATURE_NOT_PRESENT);
  }
  const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
  check(vkAllocateMemory(device.handle, &info, nullptr, &handle));
  if (placement == Placement::kDeviceLocal) return;
  check(vkMapMemory(device.handle, handle, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&mapped)));
  std::memset(mapped, 0, size);
}

void Memory::free() { vkFreeMemory(device_.handle, std::exchange(handle, VK_NULL_HANDLE), nullptr); }

BareBuffer::BareBuffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage, VkBufferCreateFlags flags,
                       const void* chain)
    : size(std::max<VkDeviceSize>(bytes, 1)), device_(device) {
  if (chain == nullptr) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, chain, flags, size, usage};
  check(vkCreateBuffer(device.handle, &info, nullptr, &handle));
  vkGetBufferMemoryRequirements(device.handle, handle, &requirements);
}

void BareBuffer::destroy() { vkDestroyBuffer(device_.handle, std::exchange(handle, VK_NULL_HANDLE), nullptr); }

void BareBuffer::bind(const Memory& memory, VkDeviceSize offset) {
  check(vkBindBufferMemory(device_.handle, handle, memory.handle, offset));
  address = queryAddress();
}

VkDeviceAddress BareBuffer::queryAddress() const {
  const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, handle};
  return device_.getBufferAddress(device_.handle, &info);
}

Buffer::Buffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage, const char* name,
               Placement placement)
    : BareBuffer(device, bytes, usage),
      memory(device, requirements.size + 2 * kAlignment, requirements.memoryTypeBits, placement) {
  // Vulkan doesn't promise that memory starts at a multiple of the extension's alignments, so a probe finds out.
  BareBuffer probe(device, 1, usage);
  probe.bind(memory, 0);
  offset = (kAlignment - probe.address % kAlignment) % kAlignment;
  probe.destroy();
  bind(memory, offset);
  if (name != nullptr) device.name(VK_OBJECT_TYPE_BUFFER, handle, name);
}

}  // namespace kit
