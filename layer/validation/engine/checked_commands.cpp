#include "validation/engine/checked_commands.h"

#include <format>

#include "validation/engine/device_checks.h"

namespace clasp::validation {

std::string CommandTraits::title() const { return std::format("{} #{}", noun, number); }

void CheckedCommands::reset() noexcept {
  // Findings that are still uncollected need this recording's labels.
  if (pendingExecutions.load(std::memory_order_acquire) != 0) DeviceChecks::of(buffer.device).monitor.forget(*this);
  commands.clear();
  steps.clear();
  contended = false;
}

void CheckedCommands::execute(const CommandBuffer& secondary) noexcept {
  if (secondary.part<CheckedCommands>().steps.empty()) return;
  if (!attempt([&] { steps.push_back({secondary.handle, 0, buffer.labels.mark()}); })) {
    ValidatedDevice::of(buffer).noteGap(kGapFailure, "vkCmdExecuteCommands");
  }
}

}  // namespace clasp::validation
