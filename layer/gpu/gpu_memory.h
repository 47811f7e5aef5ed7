#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

namespace clasp {

class Device;
class GpuMemory;

enum class Heap : uint8_t {
  kDevice,
  /// Written by the host and read by shaders: device-local where the host can map that.
  kUpload,
  /// Written by shaders and read by the host.
  kReadback,
};

/// Mapped memory is often write-combined, where only a full barrier keeps writes in order. This is a locked
/// instruction rather than a fence because ThreadSanitizer builds reject fences.
inline void flushWrites() {
  std::atomic<uint32_t> local;
  local.exchange(1);
}

/// Writes a value that a running shader may read, after all that was written before.
template <typename Integer>
void storeForDevice(Integer& place, std::type_identity_t<Integer> value) {
  flushWrites();
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
}

/// Reads a word that the device may be writing.
inline uint32_t loadFromDevice(uint32_t& word) { return std::atomic_ref(word).load(std::memory_order_acquire); }

struct BudgetExceeded : std::runtime_error {
  BudgetExceeded() : std::runtime_error("the device memory budget is used up") {}
};

struct GpuSpan {
  VkDeviceAddress address = 0;
  std::byte* mapped = nullptr;
  VkDeviceSize size = 0;
  VkBuffer buffer = VK_NULL_HANDLE;
  /// Set only if the span is a whole allocation.
  VkDeviceMemory memory = VK_NULL_HANDLE;
  Heap heap = Heap::kDevice;
  VkDeviceSize offset = 0;
};

/// Owns a span of the layer's own device memory. Its contents start undefined.
class GpuBlock {
 public:
  GpuBlock() = default;
  GpuBlock(GpuMemory& owner, const GpuSpan& span) : owner_(&owner), span_(span) {}
  GpuBlock(GpuBlock&& other) noexcept : owner_(std::exchange(other.owner_, nullptr)), span_(other.span_) {}
  GpuBlock& operator=(GpuBlock&& other) noexcept {
    std::swap(owner_, other.owner_);
    std::swap(span_, other.span_);
    return *this;
  }
  ~GpuBlock();

  const GpuSpan& span() const { return span_; }
  VkDeviceAddress address() const { return span_.address; }
  VkDeviceSize size() const { return span_.size; }
  /// A block above GpuMemory::kLargestPiece starts at offset 0 of this buffer.
  VkBuffer buffer() const { return span_.buffer; }
  VkDeviceSize offset() const { return span_.offset; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(span_.mapped);
  }

 private:
  GpuMemory* owner_ = nullptr;
  GpuSpan span_;
};

/// A layer's device memory, under a budget. Small blocks are aligned to their size and share allocations.
class GpuMemory {
 public:
  static constexpr VkDeviceSize kLargestPiece = VkDeviceSize{64} << 10;

  GpuMemory(const Device& device, const VkDeviceCreateInfo& info, VkDeviceSize budget);
  GpuMemory(const GpuMemory&) = delete;
  GpuMemory& operator=(const GpuMemory&) = delete;
  ~GpuMemory();

  /// Throws BudgetExceeded, VulkanError or std::bad_alloc.
  GpuBlock allocate(Heap heap, VkDeviceSize size);
  /// As much of `wanted` as can be had, by halves and in multiples of `unit`, but more than `useless`. May be empty.
  GpuBlock allocateUpTo(VkDeviceSize wanted, VkDeviceSize useless, VkDeviceSize unit) noexcept;
  /// Frees the large blocks that were kept for reuse.
  void trim() noexcept;

 private:
  friend class GpuBlock;

  struct FreeList {
    /// Has room for every piece ever carved, so that giving one back cannot fail.
    std::vector<GpuSpan> spans;
    size_t carved = 0;
  };

  void release(const GpuSpan& span) noexcept;
  FreeList& freeList(Heap heap, VkDeviceSize size);
  void carve(Heap heap, VkDeviceSize size);
  GpuSpan create(Heap heap, VkDeviceSize size);
  VkDeviceMemory allocateMemory(Heap heap, const VkMemoryRequirements& requirements) const;
  void destroy(const GpuSpan& span) noexcept;
  void dropOldestIdle() noexcept;

  const Device& device_;
  VkPhysicalDeviceMemoryProperties properties_{};
  std::vector<uint32_t> queueFamilies_;
  std::mutex mutex_;
  VkDeviceSize available_;
  std::array<std::array<FreeList, 17>, 3> freeLists_;
  std::vector<GpuSpan> chunks_;
  /// Large blocks kept for reuse, since programs often free a command buffer and make the same one next frame.
  std::vector<GpuSpan> idle_;
};

}  // namespace clasp
