// Adds the device's checks to a cluster command.
#pragma once

#include "validation/features/cluster/build_rules.h"
#include "validation/ledger/build_entry.h"

namespace clasp::validation {

inline constexpr const char* kBuildName = "vkCmdBuildClusterAccelerationStructureIndirectNV";

/// Records the checks and, between them, the build through `next`. False, with nothing recorded, if it cannot.
bool recordCheckedBuild(CommandBuffer& buffer, const CommandsInfo& info, const Operation& operation,
                        HostVerdict verdict, PFN_vkCmdBuildClusterAccelerationStructureIndirectNV next) noexcept;

/// For a build that will execute with no checks. `operation` is null if it could not be interpreted.
void noteUnseenBuild(const CommandBuffer& buffer, const Operation* operation);

}  // namespace clasp::validation
