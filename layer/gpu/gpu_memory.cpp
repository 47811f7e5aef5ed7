#include "gpu/gpu_memory.h"

#include <algorithm>
#include <bit>

#include "vk/loader.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

constexpr VkDeviceSize kChunkBytes = VkDeviceSize{256} << 10;
constexpr size_t kMostIdleBlocks = 8;

/// Acceptable memory properties, best first.
std::array<VkMemoryPropertyFlags, 2> wantedProperties(Heap heap) {
  constexpr VkMemoryPropertyFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  switch (heap) {
    case Heap::kUpload: return {kMapped | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, kMapped};
    case Heap::kReadback: return {kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kMapped};
    default: return {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0};
  }
}

}  // namespace

GpuBlock::~GpuBlock() {
  if (owner_ != nullptr) owner_->release(span_);
}

GpuMemory::GpuMemory(const Device& device, const VkDeviceCreateInfo& info, VkDeviceSize budget)
    : device_(device), available_(budget) {
  device.instance.vk.GetPhysicalDeviceMemoryProperties(device.physicalDevice, &properties_);
  for (const VkDeviceQueueCreateInfo& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    if (std::count(queueFamilies_.begin(), queueFamilies_.end(), queues.queueFamilyIndex) == 0) {
      queueFamilies_.push_back(queues.queueFamilyIndex);
    }
  }
  idle_.reserve(kMostIdleBlocks);
}

GpuMemory::~GpuMemory() {
  for (const GpuSpan& span : idle_) destroy(span);
  for (const GpuSpan& span : chunks_) destroy(span);
}

GpuBlock GpuMemory::allocate(Heap heap, VkDeviceSize size) {
  const std::lock_guard lock(mutex_);
  if (size <= kLargestPiece) {
    size = std::bit_ceil(size);
    std::vector<GpuSpan>& spans = freeList(heap, size).spans;
    if (spans.empty()) carve(heap, size);
    const GpuSpan piece = spans.back();
    spans.pop_back();
    return {*this, piece};
  }
  // Sixteen sizes to each doubling: a block fits again when a count varies a little, and wastes little.
  size = alignUp(size, std::bit_floor(size) / 16);
  const auto idle = std::find_if(idle_.begin(), idle_.end(), [&](const GpuSpan& span) {
    return span.heap == heap && span.size >= size && span.size <= 2 * size;
  });
  if (idle == idle_.end()) return {*this, create(heap, size)};
  const GpuSpan reused = *idle;
  idle_.erase(idle);
  return {*this, reused};
}

GpuBlock GpuMemory::allocateUpTo(VkDeviceSize wanted, VkDeviceSize useless, VkDeviceSize unit) noexcept {
  GpuBlock block;
  for (VkDeviceSize units = divideUp(wanted, unit); units * unit > useless; units /= 2) {
    if (attempt([&] { block = allocate(Heap::kDevice, units * unit); })) break;
  }
  return block;
}

void GpuMemory::release(const GpuSpan& span) noexcept {
  const std::lock_guard lock(mutex_);
  if (span.memory == VK_NULL_HANDLE) return freeList(span.heap, span.size).spans.push_back(span);
  if (idle_.size() == kMostIdleBlocks) dropOldestIdle();
  idle_.push_back(span);
}

void GpuMemory::trim() noexcept {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) dropOldestIdle();
}

void GpuMemory::dropOldestIdle() noexcept {
  destroy(idle_.front());
  available_ += idle_.front().size;
  idle_.erase(idle_.begin());
}

GpuMemory::FreeList& GpuMemory::freeList(Heap heap, VkDeviceSize size) {
  return freeLists_[static_cast<size_t>(heap)][std::countr_zero(size)];
}

void GpuMemory::carve(Heap heap, VkDeviceSize size) {
  FreeList& list = freeList(heap, size);
  list.spans.reserve(std::bit_ceil(list.carved + kChunkBytes / size));
  chunks_.reserve(std::bit_ceil(chunks_.size() + 1));
  const GpuSpan& chunk = chunks_.emplace_back(create(heap, kChunkBytes));
  list.carved += kChunkBytes / size;
  for (VkDeviceSize offset = alignUp(chunk.address, size) - chunk.address; offset + size <= chunk.size;
       offset += size) {
    std::byte* mapped = chunk.mapped != nullptr ? chunk.mapped + offset : nullptr;
    list.spans.push_back({chunk.address + offset, mapped, size, chunk.buffer, VK_NULL_HANDLE, heap, offset});
  }
}

GpuSpan GpuMemory::create(Heap heap, VkDeviceSize size) {
  while (size > available_ && !idle_.empty()) dropOldestIdle();
  if (size > available_) throw BudgetExceeded();

  // Blocks also stand in for a build's count and output arrays, so they have the usages that those need.
  const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
      .sharingMode = queueFamilies_.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<uint32_t>(queueFamilies_.size()),
      .pQueueFamilyIndices = queueFamilies_.data(),
  };
  const DeviceDispatch& vk = device_.vk;
  GpuSpan span = {.size = size, .heap = heap};
  throwIfFailed(vk.CreateBuffer(device_.handle, &info, nullptr, &span.buffer));
  try {
    VkMemoryRequirements requirements;
    vk.GetBufferMemoryRequirements(device_.handle, span.buffer, &requirements);
    span.memory = allocateMemory(heap, requirements);
    throwIfFailed(vk.BindBufferMemory(device_.handle, span.buffer, span.memory, 0));
    void* mapped = nullptr;
    if (heap != Heap::kDevice) throwIfFailed(vk.MapMemory(device_.handle, span.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    span.mapped = static_cast<std::byte*>(mapped);
  } catch (...) {
    destroy(span);
    throw;
  }
  const VkBufferDeviceAddressInfo query = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, span.buffer};
  span.address = vk.GetBufferDeviceAddress(device_.handle, &query);
  available_ -= size;
  return span;
}

VkDeviceMemory GpuMemory::allocateMemory(Heap heap, const VkMemoryRequirements& requirements) const {
  constexpr VkMemoryPropertyFlags kNeedFeatures =
      VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  uint32_t untried = requirements.memoryTypeBits;
  for (const VkMemoryPropertyFlags wanted : wantedProperties(heap)) {
    for (uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags offered = properties_.memoryTypes[type].propertyFlags;
      if ((untried >> type & 1) == 0 || (offered & (wanted | kNeedFeatures)) != wanted) continue;
      untried ^= 1U << type;
      const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, requirements.size, type};
      VkDeviceMemory memory = VK_NULL_HANDLE;
      if (device_.vk.AllocateMemory(device_.handle, &info, nullptr, &memory) == VK_SUCCESS) return memory;
    }
  }
  throw VulkanError(VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

void GpuMemory::destroy(const GpuSpan& span) noexcept {
  device_.vk.DestroyBuffer(device_.handle, span.buffer, nullptr);
  device_.vk.FreeMemory(device_.handle, span.memory, nullptr);
}

}  // namespace clasp
