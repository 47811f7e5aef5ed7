#include "validation/device/ledger.h"

#include <algorithm>
#include <bit>

#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

const VkDeviceQueueCreateInfo& findComputeQueues(const ClusterDevice& device, const VkDeviceCreateInfo& info) {
  for (const VkDeviceQueueCreateInfo& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    if ((device.queueFamilies.at(queues.queueFamilyIndex).queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return queues;
  }
  throw VulkanError(VK_ERROR_FEATURE_NOT_PRESENT);
}

void submitFill(const ClusterDevice& device, VkQueue queue, VkCommandPool pool, VkBuffer buffer, VkDeviceSize bytes) {
  const DeviceDispatch& vk = device.vk;
  const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  throwIfFailed(vk.AllocateCommandBuffers(device.handle, &allocation, &commands));
  throwIfFailed(device.setLoaderData(device.handle, commands));
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  throwIfFailed(vk.BeginCommandBuffer(commands, &begin));
  vk.CmdFillBuffer(commands, buffer, 0, bytes, 0);
  const VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &written,
                        0, nullptr, 0, nullptr);
  throwIfFailed(vk.EndCommandBuffer(commands));
  const VkSubmitInfo batch = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  throwIfFailed(vk.QueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
  // The work may be running whatever the first wait says, and its memory is about to be freed.
  if (vk.QueueWaitIdle(queue) != VK_SUCCESS) throwIfFailed(vk.DeviceWaitIdle(device.handle));
}

void clear(const ClusterDevice& device, const VkDeviceCreateInfo& info, VkBuffer buffer, VkDeviceSize bytes) {
  const VkDeviceQueueCreateInfo& queues = findComputeQueues(device, info);
  const VkDeviceQueueInfo2 which = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, queues.flags,
                                    queues.queueFamilyIndex, 0};
  VkQueue queue = VK_NULL_HANDLE;
  device.vk.GetDeviceQueue2(device.handle, &which, &queue);
  throwIfFailed(queue != VK_NULL_HANDLE ? device.setLoaderData(device.handle, queue) : VK_ERROR_INITIALIZATION_FAILED);

  const VkCommandPoolCreateInfo poolInfo = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                            queues.queueFamilyIndex};
  VkCommandPool pool = VK_NULL_HANDLE;
  throwIfFailed(device.vk.CreateCommandPool(device.handle, &poolInfo, nullptr, &pool));
  const bool cleared = attempt([&] { submitFill(device, queue, pool, buffer, bytes); });
  device.vk.DestroyCommandPool(device.handle, pool, nullptr);
  if (!cleared) throw VulkanError(VK_ERROR_INITIALIZATION_FAILED);
}

}  // namespace

GpuBlock createLedger(ClusterDevice& device, const VkDeviceCreateInfo& info, VkDeviceSize budget, Context& context) {
  // Two thirds of the budget. The default holds 6 million entries, in pages that cover 14 GiB of objects.
  constexpr VkDeviceSize kSlotBytes = sizeof(uint32_t) + sizeof(LedgerEntry);
  constexpr VkDeviceSize kPageRecordBytes = sizeof(uint32_t) + sizeof(uint64_t) + kPageBytes;
  const VkDeviceSize ringBytes = std::bit_floor(budget / 16);
  context.bucketCount = static_cast<uint32_t>(budget * 5 / 12 / kSlotBytes / kBucketSlots);
  context.pageCount = static_cast<uint32_t>(budget / 8 / kPageRecordBytes);
  context.ringQuads = static_cast<uint32_t>(ringBytes / 16);
  const VkDeviceSize slots = VkDeviceSize{context.bucketCount} * kBucketSlots;

  // Only the first four parts need clearing, which on a CPU driver keeps the rest out of resident memory.
  const std::pair<uint64_t*, VkDeviceSize> parts[] = {
      {&context.counters, sizeof(LedgerCounters)},
      {&context.tags, slots * sizeof(uint32_t)},
      {&context.pageKeys, VkDeviceSize{context.pageCount} * sizeof(uint32_t)},
      {&context.pageBits, VkDeviceSize{context.pageCount} * kPageBytes},
      {&context.pageBases, VkDeviceSize{context.pageCount} * sizeof(uint64_t)},
      {&context.entries, slots * sizeof(LedgerEntry)},
      {&context.rings[kTemplateRing], ringBytes},
      {&context.rings[kReferenceRing], ringBytes},
  };
  VkDeviceSize total = 0;
  for (const auto& [offset, bytes] : parts) *offset = std::exchange(total, total + alignUp<VkDeviceSize>(bytes, 256));
  GpuBlock ledger = device.gpu->memory.allocate(Heap::kDevice, total);
  clear(device, info, ledger.buffer(), context.pageBases);
  for (const auto& [address, bytes] : parts) *address += ledger.address();
  return ledger;
}

}  // namespace clasp::validation
