#pragma once

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

/// Hooks every command that can name the partitioned descriptor type, which the driver must never see.
void translateDescriptors(SimulatedDevice& device);

}  // namespace clasp::simulator
