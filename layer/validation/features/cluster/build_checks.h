// Adds the device's checks to a cluster command.
#pragma once

#include "validation/engine/validated_device.h"
#include "validation/features/cluster/build_rules.h"

namespace clasp::validation {

inline constexpr const char* kBuildName = "vkCmdBuildClusterAccelerationStructureIndirectNV";

/// What the host found in a build that it is about to record.
struct HostVerdict {
  uint32_t blamedOperands = 0;
  uint32_t findings = 0;
  /// The ID of the first fatal finding.
  const char* fatal = nullptr;
};

/// Records the checks and, between them, the build through `next`. False, with nothing recorded, if it cannot.
bool recordCheckedBuild(CommandBuffer& buffer, const CommandsInfo& info, const Operation& operation,
                        HostVerdict verdict, PFN_vkCmdBuildClusterAccelerationStructureIndirectNV next) noexcept;

/// For a build that will execute with no checks. `operation` is null if it could not be interpreted.
void noteUnseenBuild(const CommandBuffer& buffer, const Operation* operation);

}  // namespace clasp::validation
