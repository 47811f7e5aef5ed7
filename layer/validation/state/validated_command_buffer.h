#pragma once

#include <atomic>
#include <vector>

#include "track/commands/command_buffer.h"
#include "validation/device/protocol.h"
#include "validation/state/labels.h"
#include "validation/state/size_cache.h"

namespace clasp::validation {

class ValidatedDevice;

/// A recorded command whose arguments the device will check.
struct CheckedCommand {
  const char* name;
  Operation operation;
  uint32_t build;
  uint32_t infoIndex;  // Which of a TLAS call's builds it is.
  uint32_t hostFindings;
  Labels::Mark labels;
  Command* arguments;
  Progress* progress;
  // These two belong to the monitor.
  uint32_t submissions = 0;
  Progress counted{};
};

class ValidatedCommandBuffer final : public CommandBuffer {
 public:
  /// A checked command, or a secondary command buffer that may have some.
  struct Step {
    VkCommandBuffer secondary;
    uint32_t command;
    Labels::Mark labels;
  };

  using CommandBuffer::CommandBuffer;
  static ValidatedCommandBuffer* find(VkCommandBuffer handle) {
    return static_cast<ValidatedCommandBuffer*>(CommandBuffer::find(handle));
  }

  ValidatedDevice& validatedDevice() const;
  void reset() noexcept override;
  void release() noexcept override;
  void execute(std::span<const VkCommandBuffer> secondaries) noexcept override;

  /// Zeroed memory for the next checked command, and room for it in `commands` and `steps`.
  const GpuBlock& prepareCommand();

  Labels labels;
  SizeCache sizes;
  std::vector<CheckedCommand> commands;
  std::vector<Step> steps;

  // These belong to the monitor.
  std::atomic<uint32_t> pendingExecutions{0};
  VkQueue lastQueue = VK_NULL_HANDLE;
  bool contended = false;

 private:
  std::vector<GpuBlock> progress_;
};

}  // namespace clasp::validation
