#pragma once

#include "validation/features/cluster/input_rules.h"

namespace clasp::validation {

/// The rules of vkGetClusterAccelerationStructureBuildSizesNV.
void checkSizeQuery(const InputInfo* input, const VkAccelerationStructureBuildSizesInfoKHR* sizes,
                    const DeviceFacts& facts, Findings& findings);

}  // namespace clasp::validation
