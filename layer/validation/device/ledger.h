#pragma once

#include "track/tracked_device.h"
#include "validation/device/protocol.h"

namespace clasp::validation {

/// Allocates and clears the ledger (see shaders/ledger.glsl) and describes it in `context`. This submits work and
/// waits for it, so it is only for a device that the program has not used yet.
GpuBlock createLedger(ClusterDevice& device, const VkDeviceCreateInfo& info, VkDeviceSize budget, Context& context);

}  // namespace clasp::validation
