#include "validation/state/validated_command_buffer.h"

#include "validation/state/validated_device.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

template <typename Item>
void makeRoomForOne(std::vector<Item>& items) {
  if (items.size() == items.capacity()) items.reserve(2 * items.size() + 1);
}

}  // namespace

ValidatedDevice& ValidatedCommandBuffer::validatedDevice() const { return static_cast<ValidatedDevice&>(device); }

void ValidatedCommandBuffer::reset() noexcept {
  // Findings that are still undelivered need this recording's labels.
  if (pendingExecutions.load(std::memory_order_acquire) != 0) validatedDevice().checks->monitor.forget(*this);
  CommandBuffer::reset();
  labels.clear();
  commands.clear();
  steps.clear();
  contended = false;
}

void ValidatedCommandBuffer::release() noexcept {
  CommandBuffer::release();
  progress_.clear();
}

void ValidatedCommandBuffer::execute(std::span<const VkCommandBuffer> secondaries) noexcept {
  CommandBuffer::execute(secondaries);
  for (const VkCommandBuffer executed : secondaries) {
    const ValidatedCommandBuffer* secondary = find(executed);
    if (secondary == nullptr || secondary->steps.empty()) continue;
    if (!attempt([&] { steps.push_back({executed, 0, labels.mark()}); })) {
      validatedDevice().tallies.addGap(kGapFailure, 1, "vkCmdExecuteCommands");
    }
  }
}

const GpuBlock& ValidatedCommandBuffer::prepareCommand() {
  makeRoomForOne(commands);
  makeRoomForOne(steps);
  if (progress_.size() == commands.size()) {
    progress_.push_back(device.gpu->memory.allocate(Heap::kReadback, sizeof(Progress)));
  }
  const GpuBlock& progress = progress_[commands.size()];
  *progress.as<Progress>() = {};
  return progress;
}

}  // namespace clasp::validation
