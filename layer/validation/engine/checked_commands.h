#pragma once

#include <atomic>
#include <cstring>
#include <vector>

#include "gpu/pass.h"
#include "track/commands/command_buffer.h"
#include "validation/engine/protocol.h"
#include "validation/report/message.h"

namespace clasp::validation {

class DumpFile;
class ValidatedDevice;
struct CheckedCommand;

/// The device memory that one execution of a command may need.
struct Demand {
  uint64_t scratchBytes = 0;
  uint64_t ledgerBytes = 0;
  /// What any number of such executions could add to the ledger, given the buffers that exist.
  uint64_t ledgerCeiling = 0;
};

/// Memory that a command may read or write.
struct Use {
  VkDeviceAddress address;
  VkDeviceSize bytes;
  bool writes;
};

/// What the engine asks a feature about its commands.
struct CommandKind {
  Demand (*demand)(ValidatedDevice&, const CheckedCommand&);
  void (*amendSite)(Site&, const CheckedCommand&) = nullptr;
  /// Its arguments, for the report of a lost device. Only builds have this, and only they are counted as builds.
  std::string (*describe)(ValidatedDevice&, const CheckedCommand&, bool withAddresses) = nullptr;
  /// The one cause of a command's findings, if its records show it.
  std::optional<Finding> (*diagnose)(ValidatedDevice&, const CheckedCommand&, const Excerpt&) = nullptr;
  /// The most that it can use at the addresses that the host knows.
  void (*listMemory)(const CheckedCommand&, std::vector<Use>&) = nullptr;
  /// Decodes what its passes have captured.
  void (*dump)(const CheckedCommand&, DumpFile&) = nullptr;
};

/// What a feature says of a command that it wants checked.
struct CommandTraits {
  bool isBuild() const { return kind->describe != nullptr; }
  /// For a build.
  std::string title() const;

  const char* name;
  /// As in "template build".
  const char* noun;
  const CommandKind* kind;
  /// The stages of the program's command. With none, it has no footprint.
  VkPipelineStageFlags stages = 0;
  /// It only asks whether the build before it has overwritten what an earlier trace reads.
  bool probesTraces = false;
  uint32_t number;
  uint32_t hostFindings;
  /// The ID of the first of those that is fatal.
  const char* hostCause = nullptr;
  uint32_t kindRead = kKindNone;
  uint32_t kindBuilt = kKindNone;
  bool buildsTopLevel = false;
  /// Its records are nothing but the addresses of objects of `kindRead`.
  bool listsObjects = false;
};

/// A recorded command whose arguments the device will check.
struct CheckedCommand : CommandTraits {
  CheckedCommand() = default;
  /// Leaves `ownArguments` for the caller to fill.
  CheckedCommand(const CommandTraits& traits, Labels::Mark mark) : CommandTraits(traits), labels(mark) {}

  template <typename Arguments>
  Arguments argumentsAs() const {
    Arguments copy;
    std::memcpy(&copy, ownArguments.data(), sizeof copy);
    return copy;
  }

  Labels::Mark labels;
  Command* arguments;
  Progress* progress;
  Watch* watch = nullptr;
  Touch* footprint = nullptr;
  /// A copy, since the device's is slow to read.
  std::array<std::byte, kArgumentBytes - kOwnArgumentsOffset> ownArguments;
  // These belong to the monitor.
  uint32_t submissions = 0;
  Progress counted{};
};

/// The checks that one command buffer holds.
class CheckedCommands final : public CommandBufferPart {
 public:
  /// A checked command, or a secondary command buffer that may have some.
  struct Step {
    VkCommandBuffer secondary;
    uint32_t command;
    Labels::Mark labels;
  };

  explicit CheckedCommands(CommandBuffer& owner) : buffer(owner) {}
  void reset() noexcept override;
  void execute(const CommandBuffer& secondary) noexcept override;

  CommandBuffer& buffer;
  std::vector<CheckedCommand> commands;
  std::vector<Step> steps;

  // These belong to the monitor.
  std::atomic<uint32_t> pendingExecutions{0};
  VkQueue lastQueue = VK_NULL_HANDLE;
  /// It is pending on two queues at once.
  bool contended = false;
};

}  // namespace clasp::validation
