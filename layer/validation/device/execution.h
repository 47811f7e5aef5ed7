#pragma once

#include "validation/device/finding_reader.h"
#include "validation/state/validated_command_buffer.h"

namespace clasp::validation {

/// One submitted run of a checked command.
struct Execution {
  ValidatedCommandBuffer* owner;
  /// The command buffer that was submitted, with its labels at the point where it runs the owner.
  ValidatedCommandBuffer* primary;
  Labels::Mark primaryLabels;
  uint32_t index;
  /// Counts the command's executions from 1.
  uint32_t number;

  CheckedCommand& command() const { return owner->commands[index]; }
  bool hasReached(uint32_t Progress::* stage) const {
    return static_cast<int32_t>(loadFromDevice(command().progress->*stage) - number) >= 0;
  }

  Site site() const;
  std::string_view innermostLabel() const;
};

}  // namespace clasp::validation
