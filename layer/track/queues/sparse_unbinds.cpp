#include "track/queues/sparse_unbinds.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo* batches,
                                               VkFence fence) {
  return SparseUnbinds::of(queue).bind(queue, {batches, count}, fence);
}

}  // namespace

SparseUnbinds::SparseUnbinds(TrackedDevice& host) : Feature(host) {
  device.require<QueueEvents>().waited.subscribe([this](const Wait& wait) { settle(wait); });
  intercept({CLASP_HOOK(QueueBindSparse)});
}

SparseUnbinds::~SparseUnbinds() {
  for (const Pending& unbinds : pending_) {
    if (unbinds.ownsFence) device.vk.DestroyFence(device.handle, unbinds.fence, nullptr);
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
        fence == VK_NULL_HANDLE && device.vk.CreateFence(device.handle, &info, nullptr, &own) == VK_SUCCESS;
    if (unbinds.ownsFence) fence = unbinds.fence = own;
  });
  // Before the call, because it may release a build that is already waiting for this memory.
  device.buffers.bindSparse(batches, ticket);
  const VkResult result = next.QueueBindSparse(queue, static_cast<uint32_t>(batches.size()), batches.data(), fence);
  // The table now shows changes that did not happen.
  if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST) device.buffers.abandon();
  const std::lock_guard lock(mutex_);
  pending_.splice(pending_.end(), followed);
  anyPending_ = !pending_.empty();
  return result;
}

void SparseUnbinds::settle(const Wait& wait) noexcept {
  if (!anyPending_) return;
  const auto isDone = [&](const Pending& unbinds) {
    if (wait.showsIdle(unbinds.queue)) return true;
    const bool exists = unbinds.ownsFence || std::ranges::contains(wait.fences, unbinds.fence);
    return exists && device.vk.GetFenceStatus(device.handle, unbinds.fence) == VK_SUCCESS;
  };
  const std::lock_guard lock(mutex_);
  pending_.remove_if([&](const Pending& unbinds) {
    if (!isDone(unbinds)) return false;
    for (const Hole& hole : unbinds.holes) {
      device.buffers.settleUnbinds(hole.buffer, hole.offset, hole.size, unbinds.ticket);
    }
    if (unbinds.ownsFence) device.vk.DestroyFence(device.handle, unbinds.fence, nullptr);
    return true;
  });
  anyPending_ = !pending_.empty();
}

}  // namespace clasp
