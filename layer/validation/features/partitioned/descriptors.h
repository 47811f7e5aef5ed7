// The rules of descriptors that hold a partitioned TLAS's address.
#pragma once

#include "validation/engine/validated_device.h"

namespace clasp::validation {

void checkPartitionedDescriptors(ValidatedDevice& device);

}  // namespace clasp::validation
