// Turns partitioned descriptors, which are written as addresses, into ordinary ones of the driver's TLAS there.
#pragma once

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

void translateDescriptors(SimulatedDevice& device);

}  // namespace clasp::simulator
