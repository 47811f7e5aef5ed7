#pragma once

#include "simulator/trace/scenes.h"

namespace clasp::simulator {

/// Only on a device that traces.
Scenes& scenesOf(const Device& device);

}  // namespace clasp::simulator
