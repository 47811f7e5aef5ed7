// The rules of the partitioned extension's size query and build that the host can decide.
#pragma once

#include "validation/engine/validated_device.h"
#include "validation/features/partitioned/protocol.h"

namespace clasp::validation {

using PartitionedInput = VkPartitionedAccelerationStructureInstancesInputNV;
using PartitionedInfo = VkBuildPartitionedAccelerationStructureInfoNV;

/// The input's four counts, in the order of the rules that compare them with a query's.
inline std::array<uint32_t, 4> countsOf(const PartitionedInput& input) {
  return {input.instanceCount, input.maxInstancePerPartitionCount, input.partitionCount,
          input.maxInstanceInGlobalPartitionCount};
}

/// True if the driver can be asked for its sizes.
bool checkPartitionedInput(const PartitionedInput& input, const DeviceFacts& facts, Findings& findings);

/// For an input whose chain can be followed. The sizes are 0 if they are unknown. `table` is null if there is none.
PartitionedArguments checkPartitionedMembers(const PartitionedInfo& info,
                                             const VkAccelerationStructureBuildSizesInfoKHR& sizes,
                                             const AddressTable* table, Findings& findings);

}  // namespace clasp::validation
