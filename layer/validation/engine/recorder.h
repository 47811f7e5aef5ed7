#pragma once

#include "gpu/injection.h"
#include "validation/engine/checked_commands.h"

namespace clasp::validation {

/// The end of a command's passes: the host may read their results, and the next command's passes reuse their memory.
inline constexpr Scope kAfterChecks = kBuildAccess | kPassAccess | kHostReads;

/// Gathers everything that one command's checks need. Any step may throw, and until commit() nothing is recorded.
class Recorder {
 public:
  Recorder(CommandBuffer& buffer, const CommandTraits& command, VkDeviceAddress context);

  /// `arguments` go to kOwnArgumentsOffset. After this, the passes must be recorded.
  template <typename Arguments>
  void commit(const Arguments& arguments) {
    static_assert(sizeof arguments <= sizeof(CheckedCommand::ownArguments));
    std::memcpy(append().ownArguments.data(), &arguments, sizeof arguments);
    std::memcpy(block_.as<std::byte>() + kOwnArgumentsOffset, &arguments, sizeof arguments);
  }

  const CommandTraits& command() const { return command_; }
  VkDeviceAddress ownArgumentsAddress() const { return block_.address() + kOwnArgumentsOffset; }

 private:
  CheckedCommand& append();

  CommandBuffer& buffer_;
  const CommandTraits& command_;
  VkDeviceAddress context_;
  const GpuBlock& block_;

 public:
  PassPlan before;
  PassPlan after;
};

}  // namespace clasp::validation
