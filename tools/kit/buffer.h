#pragma once

#include <algorithm>
#include <span>

#include "kit/device.h"

namespace kit {

inline constexpr VkBufferUsageFlags kStorage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
inline constexpr VkBufferUsageFlags kBuildInput = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
inline constexpr VkBufferUsageFlags kObjects = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
inline constexpr VkBufferUsageFlags kTransfer = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
inline constexpr VkBufferUsageFlags kAnyUse = kStorage | kBuildInput | kObjects | kTransfer;

enum class Placement { kMapped, kDeviceLocal };

/// Memory whose buffers can have device addresses. Mapped memory starts zeroed.
class Memory : Pinned {
 public:
  Memory(const Device& device, VkDeviceSize size, uint32_t types, Placement placement = Placement::kMapped);
  ~Memory() { free(); }
  void free();

  VkDeviceMemory handle = VK_NULL_HANDLE;
  std::byte* mapped = nullptr;

 private:
  const Device& device_;
};

/// A buffer with no memory yet.
class BareBuffer : Pinned {
 public:
  BareBuffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage, VkBufferCreateFlags flags = 0,
             const void* chain = nullptr);
  ~BareBuffer() { destroy(); }
  void destroy();
  /// Also sets `address`.
  void bind(const Memory& memory, VkDeviceSize offset);
  VkDeviceAddress queryAddress() const;

  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceSize size;
  VkDeviceAddress address = 0;
  VkMemoryRequirements requirements{};

 private:
  const Device& device_;
};

/// A buffer with memory of its own, at an address that suits any alignment of the extension.
class Buffer : public BareBuffer {
 public:
  Buffer(const Device& device, VkDeviceSize bytes, VkBufferUsageFlags usage, const char* name = nullptr,
         Placement placement = Placement::kMapped);

  template <typename Item>
  Buffer(const Device& device, const std::vector<Item>& items, VkBufferUsageFlags usage, const char* name = nullptr)
      : Buffer(device, items.size() * sizeof(Item), usage, name) {
    std::copy(items.begin(), items.end(), as<Item>().begin());
  }
  ~Buffer() { destroy(); }

  template <typename Item>
  std::span<Item> as() const {
    return {reinterpret_cast<Item*>(memory.mapped + offset), static_cast<size_t>(size / sizeof(Item))};
  }

  VkStridedDeviceAddressRegionKHR region(VkDeviceSize stride) const { return {address, stride, size}; }

  Memory memory;
  VkDeviceSize offset = 0;
};

}  // namespace kit
