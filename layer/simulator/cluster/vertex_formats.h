#pragma once

#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

/// No components if the simulator cannot read the format.
VertexFormat describeVertices(uint32_t format);

}  // namespace clasp::simulator
