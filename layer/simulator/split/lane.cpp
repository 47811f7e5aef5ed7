#include "simulator/split/lane.h"

#include "gpu/injection.h"

namespace clasp::simulator {

Lane::~Lane() {
  device_.vk.DestroyFence(device_.handle, fence_, nullptr);
  device_.vk.DestroyCommandPool(device_.handle, pool_, nullptr);
}

void Lane::prepare() {
  const DeviceDispatch& vk = device_.vk;
  if (pool_ == VK_NULL_HANDLE) {
    const VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, family};
    VkCommandPool pool = VK_NULL_HANDLE;
    throwIfFailed(vk.CreateCommandPool(device_.handle, &info, nullptr, &pool));
    pool_ = pool;
  }
  if (commands_ == VK_NULL_HANDLE) {
    const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    throwIfFailed(vk.AllocateCommandBuffers(device_.handle, &info, &commands_));
    throwIfFailed(device_.setLoaderData(device_.handle, commands_));
  }
  if (fence_ == VK_NULL_HANDLE) {
    const VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    throwIfFailed(vk.CreateFence(device_.handle, &info, nullptr, &fence));
    fence_ = fence;
  }
}

void Lane::run(const std::function<void(VkCommandBuffer)>& record) {
  constexpr Scope kEverything = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  const DeviceDispatch& vk = device_.vk;
  prepare();
  throwIfFailed(vk.ResetCommandPool(device_.handle, pool_, 0));
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  throwIfFailed(vk.BeginCommandBuffer(commands_, &begin));
  recordBarrier(vk, commands_, kEverything, kEverything);
  record(commands_);
  recordBarrier(vk, commands_, kEverything, kEverything | kHostReads);
  throwIfFailed(vk.EndCommandBuffer(commands_));

  flushWrites();
  const VkSubmitInfo batch = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  issue(&DeviceDispatch::QueueSubmit, 1U, &batch, fence_);
  // Earlier work may wait for a semaphore that a program on its way out will never signal.
  constexpr uint64_t kNanosecondsBetweenLooks = 100'000'000;
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT && !abandoned) {
    result = driver_.WaitForFences(device_.handle, 1, &fence_, VK_TRUE, kNanosecondsBetweenLooks);
  }
  throwIfFailed(result == VK_TIMEOUT ? VK_ERROR_DEVICE_LOST : result);
  throwIfFailed(vk.ResetFences(device_.handle, 1, &fence_));
}

}  // namespace clasp::simulator
