// Adds the device's checks to a partitioned build.
#pragma once

#include "validation/engine/checked_commands.h"
#include "validation/features/partitioned/host_rules.h"
#include "validation/ledger/build_entry.h"

namespace clasp::validation {

inline constexpr const char* kPartitionedBuildName = "vkCmdBuildPartitionedAccelerationStructuresNV";

/// Records the checks and, between them, the build through `next`. False, with nothing recorded, if it cannot.
bool recordPartitionedBuild(CommandBuffer& buffer, const PartitionedInfo& info, PartitionedArguments arguments,
                            HostVerdict verdict, PFN_vkCmdBuildPartitionedAccelerationStructuresNV next) noexcept;

/// As CommandKind::dump.
void dumpPartitionedBuild(const CheckedCommand& command, DumpFile& file);

const char* memberName(uint32_t member);

}  // namespace clasp::validation
