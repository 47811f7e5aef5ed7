#pragma once

#include "validation/engine/monitor.h"
#include "validation/engine/recorder.h"
#include "validation/engine/validated_device.h"

namespace clasp::validation {

/// Lets features add checking passes to the program's command buffers, and owns what those share.
class DeviceChecks : public Feature<DeviceChecks, ValidatedDevice> {
 public:
  DeviceChecks(ValidatedDevice& host, VkDeviceSize allowed);
  /// As GpuContext::start().
  void start();
  void stop() noexcept override { monitor.stop(); }

  /// Calls `plan` with a Recorder. False, with a gap counted and nothing recorded, if the command cannot be checked.
  /// `command` gets its number.
  template <typename Plan>
  bool record(CommandBuffer& buffer, CommandTraits& command, Plan plan) noexcept {
    beforeCheck(buffer);
    std::optional<uint32_t> gap = obstacleIn(buffer);
    try {
      if (!gap) {
        command.number = numberFor(command);
        if (!device.settings.barrierChecks) command.stages = 0;
        Recorder recorder(buffer, command, context_.address());
        plan(recorder);
      }
    } catch (const BudgetExceeded&) {
      gap = kGapBudget;
    } catch (const std::exception&) {
      gap = kGapFailure;
    }
    gap ? device.noteGap(*gap, command.name) : checkRecorded(buffer, command);
    return !gap;
  }

  /// Where a command's first pass starts, given the stages at which the program's barriers for that command end.
  Scope startOf(VkPipelineStageFlags stages) const;
  Context& context() const { return *context_.as<Context>(); }

  const VkDeviceSize budget;
  /// Checks are about to be added to the command buffer.
  Event<CommandBuffer&> beforeCheck;
  /// With the command as it was given to record(), and its number.
  Event<CommandBuffer&, const CommandTraits&> checkRecorded;
  /// For every command whose shaders may trace a TLAS, with its name and stages.
  Event<CommandBuffer&, const char*, VkPipelineStageFlags> tracing;
  /// The build has just been recorded, and an earlier trace might still be running when it executes.
  Event<CommandBuffer&, const CommandTraits&> mayOverlapTraces;

 private:
  std::optional<uint32_t> obstacleIn(const CommandBuffer& buffer) const;
  uint32_t numberFor(const CommandTraits& command);

  GpuContext& gpu_;
  GpuBlock context_;
  std::atomic<uint32_t> builds_{0};
  std::atomic<uint32_t> otherCommands_{0};

 public:
  Monitor monitor;
};

}  // namespace clasp::validation
