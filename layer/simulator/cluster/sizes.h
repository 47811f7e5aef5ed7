#pragma once

#include <vulkan/vulkan_core.h>

#include <optional>

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

/// A job with everything filled in that the input decides, sizes included. Empty if the input is unusable.
std::optional<Job> planJob(const VkClusterAccelerationStructureInputInfoNV& input, const Limits& limits);

}  // namespace clasp::simulator
