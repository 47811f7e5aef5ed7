#include "validation/device/sparse_unbinds.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp::validation {

SparseUnbinds::~SparseUnbinds() {
  for (const Pending& unbinds : pending_) {
    if (unbinds.ownsFence) device_.vk.DestroyFence(device_.handle, unbinds.fence, nullptr);
  }
}

VkResult SparseUnbinds::bind(VkQueue queue, std::span<const VkBindSparseInfo> batches, VkFence fence) {
  // Built before the call, so that nothing can fail once the layer's fence is in use.
  std::list<Pending> followed;
  const uint64_t ticket = ++tickets_;
  attempt([&] {
    std::vector<Hole> holes;
    for (const VkBindSparseInfo& batch : batches) {
      for (const auto& binds :
           std::span(batch.pBufferBinds, batch.waitSemaphoreCount != 0 ? batch.bufferBindCount : 0)) {
        for (const VkSparseMemoryBind& bind : std::span(binds.pBinds, binds.bindCount)) {
          if (bind.memory == VK_NULL_HANDLE) holes.push_back({binds.buffer, bind.resourceOffset, bind.size});
        }
      }
    }
    if (holes.empty()) return;
    Pending& unbinds = followed.emplace_back(Pending{ticket, queue, fence, false, std::move(holes)});
    const VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence own = VK_NULL_HANDLE;
    unbinds.ownsFence =
        fence == VK_NULL_HANDLE && device_.vk.CreateFence(device_.handle, &info, nullptr, &own) == VK_SUCCESS;
    if (unbinds.ownsFence) fence = unbinds.fence = own;
  });
  // Before the call, because it may release a build that is already waiting for this memory.
  device_.buffers.bindSparse(batches, ticket);
  const VkResult result =
      device_.vk.QueueBindSparse(queue, static_cast<uint32_t>(batches.size()), batches.data(), fence);
  // The table now shows changes that did not happen.
  if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST) device_.buffers.abandon();
  const std::lock_guard lock(mutex_);
  pending_.splice(pending_.end(), followed);
  anyPending_ = !pending_.empty();
  return result;
}

template <typename IsDone>
void SparseUnbinds::settleIf(IsDone isDone) {
  if (!anyPending_) return;
  const std::lock_guard lock(mutex_);
  pending_.remove_if([&](const Pending& unbinds) {
    if (!isDone(unbinds)) return false;
    for (const Hole& hole : unbinds.holes) {
      device_.buffers.settleUnbinds(hole.buffer, hole.offset, hole.size, unbinds.ticket);
    }
    if (unbinds.ownsFence) device_.vk.DestroyFence(device_.handle, unbinds.fence, nullptr);
    return true;
  });
  anyPending_ = !pending_.empty();
}

void SparseUnbinds::settle(std::span<const VkFence> waitedFor) noexcept {
  settleIf([&](const Pending& unbinds) {
    const bool exists =
        unbinds.ownsFence || std::find(waitedFor.begin(), waitedFor.end(), unbinds.fence) != waitedFor.end();
    return exists && device_.vk.GetFenceStatus(device_.handle, unbinds.fence) == VK_SUCCESS;
  });
}

void SparseUnbinds::settleIdle(VkQueue queue) noexcept {
  settleIf([&](const Pending& unbinds) { return queue == VK_NULL_HANDLE || unbinds.queue == queue; });
}

}  // namespace clasp::validation
