#include "track/commands/command_pools.h"

#include "track/tracked_device.h"
#include "vk/vulkan_util.h"

namespace clasp {

void CommandPools::create(VkCommandPool handle, const VkCommandPoolCreateInfo& info) noexcept {
  const bool tracked = attempt([&] {
    const std::lock_guard lock(mutex_);
    Pool& pool = pools_[handle] = {info.queueFamilyIndex, (info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0};
    index_.insert(handleBits(handle), &pool);
  });
  if (!tracked) complete_ = false;
}

void CommandPools::destroy(VkCommandPool handle) noexcept {
  if (Pool* pool = index_.find(handleBits(handle))) {
    while (pool->live != 0) retire(*pool, pool->live - 1);
  }
  index_.erase(handleBits(handle));
  const std::lock_guard lock(mutex_);
  pools_.erase(handle);
}

void CommandPools::clear() noexcept {
  while (!pools_.empty()) destroy(pools_.begin()->first);
}

void CommandPools::reset(VkCommandPool handle, bool releaseMemory) noexcept {
  const Pool* pool = index_.find(handleBits(handle));
  if (pool == nullptr) return;
  for (const auto& buffer : std::span(pool->buffers).first(pool->live)) {
    releaseMemory ? buffer->release() : buffer->reset();
  }
}

std::unique_ptr<CommandBuffer> CommandPools::makeCommandBuffer() const {
  auto buffer = std::make_unique<CommandBuffer>(device_);
  for (const auto makePart : partMakers_) makePart(*buffer);
  return buffer;
}

void CommandPools::allocate(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles) noexcept {
  Pool* pool = index_.find(handleBits(info.commandPool));
  if (pool == nullptr) return;
  const bool tracked = attempt([&] {
    for (const VkCommandBuffer handle : std::span(handles, info.commandBufferCount)) {
      if (pool->live == pool->buffers.size()) pool->buffers.push_back(makeCommandBuffer());
      CommandBuffer& buffer = *pool->buffers[pool->live];
      buffer.handle = handle;
      buffer.pool = info.commandPool;
      buffer.queueFamily = pool->queueFamily;
      buffer.queueFlags = device_.queueFamilies.at(pool->queueFamily).queueFlags;
      buffer.isSecondary = info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
      buffer.isProtected = pool->isProtected;
      CommandBuffer::known_->insert(handleBits(handle), &buffer);
      buffer.indexInPool_ = pool->live++;
    }
  });
  if (!tracked) complete_ = false;
}

void CommandPools::free(VkCommandPool handle, std::span<const VkCommandBuffer> handles) noexcept {
  Pool* pool = index_.find(handleBits(handle));
  if (pool == nullptr) return;
  for (const VkCommandBuffer freed : handles) {
    const CommandBuffer* buffer = CommandBuffer::find(freed);
    if (buffer == nullptr) continue;
    const size_t index = buffer->indexInPool_;
    if (index < pool->live && pool->buffers[index].get() == buffer) retire(*pool, index);
  }
}

void CommandPools::retire(Pool& pool, size_t index) noexcept {
  CommandBuffer& buffer = *pool.buffers[index];
  buffer.release();
  CommandBuffer::known_->erase(handleBits(buffer.handle));
  device_.objectDestroyed(VK_OBJECT_TYPE_COMMAND_BUFFER, handleBits(buffer.handle));
  std::swap(pool.buffers[index], pool.buffers[--pool.live]);
  pool.buffers[index]->indexInPool_ = index;
}

}  // namespace clasp
