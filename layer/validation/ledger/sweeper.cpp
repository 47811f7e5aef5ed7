#include "validation/ledger/sweeper.h"

#include <algorithm>

#include "spirv/validation/ledger.h"
#include "validation/ledger/layout.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {

Sweeper::~Sweeper() {
  // The program's own work is over by now, but a sweep is not if the submit that followed it failed.
  if (!recordings_.empty()) device_.vk.DeviceWaitIdle(device_.handle);
  for (const Recording& recording : recordings_) device_.vk.DestroyCommandPool(device_.handle, recording.pool, nullptr);
}

void Sweeper::submit(VkQueue queue, uint32_t family) {
  const auto found = std::ranges::find(recordings_, queue, &Recording::queue);
  Recording& recording = found != recordings_.end() ? *found : recordings_.emplace_back(queue);
  if (recording.commands == VK_NULL_HANDLE) record(recording, family);
  const VkSubmitInfo batch = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &recording.commands};
  throwIfFailed(device_.vk.QueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

void Sweeper::record(Recording& recording, uint32_t family) {
  GpuContext& gpu = GpuContext::of(device_);
  std::array<Dispatch, 3> steps;
  for (const uint32_t step : {kSweepBegins, kSweepRuns, kSweepEnds}) {
    const GpuBlock& block = recording.arguments.at(step) = gpu.memory.allocate(Heap::kUpload, kArgumentBytes);
    *block.as<SweepArguments>() = {.tableRoot = gpu.table.rootAddress(),
                                   .ledger = ledger_,
                                   .first = recording.arguments[0].address(),
                                   .step = step};
    constexpr uint32_t kSweepThreads = 128 * kGroupSize;
    steps.at(step) = Dispatch(gpu, {kSweepShader}, block.address(), step == kSweepRuns ? kSweepThreads : 1);
  }

  const DeviceDispatch& vk = device_.vk;
  vk.DestroyCommandPool(device_.handle, std::exchange(recording.pool, VK_NULL_HANDLE), nullptr);
  const VkCommandPoolCreateInfo poolInfo = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
  VkCommandPool pool = VK_NULL_HANDLE;
  throwIfFailed(vk.CreateCommandPool(device_.handle, &poolInfo, nullptr, &pool));
  recording.pool = pool;
  const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  throwIfFailed(vk.AllocateCommandBuffers(device_.handle, &allocation, &commands));
  throwIfFailed(device_.setLoaderData(device_.handle, commands));
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  throwIfFailed(vk.BeginCommandBuffer(commands, &begin));
  recordDispatches(vk, commands, kPassWrites, steps, kPassAccess | kHostReads);
  throwIfFailed(vk.EndCommandBuffer(commands));
  recording.commands = commands;
}

}  // namespace clasp::validation
