#pragma once

#include "gpu/gpu_memory.h"
#include "track/queue_labels.h"
#include "validation/engine/checked_commands.h"

namespace clasp::validation {

/// One submitted run of a checked command.
struct Execution {
  CheckedCommands* owner;
  /// The command buffer that was submitted, with its labels at the point where it runs the owner.
  CheckedCommands* primary;
  Labels::Mark primaryLabels;
  uint32_t index;
  /// Counts the command's executions from 1.
  uint32_t number;
  /// Counts the command buffers submitted to the device.
  uint64_t submission;
  Demand demand;
  QueueLabels::Stack queueLabels;

  CheckedCommand& command() const { return owner->commands[index]; }
  bool hasReached(uint32_t Progress::* stage) const {
    return static_cast<int32_t>(loadFromDevice(command().progress->*stage) - number) >= 0;
  }

  Site site() const;
  std::string_view innermostLabel() const;
};

}  // namespace clasp::validation
