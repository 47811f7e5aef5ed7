// A second queue for a driver that has only one. Both feed the driver's queue.
#pragma once

#include <array>

#include "simulator/objects/simulator_instance.h"

namespace clasp::simulator {

std::array<HookTable, 2> secondQueueHooks();
/// Asks the driver for its one queue, if the program asks for both.
void foldQueues(VkPhysicalDevice physical, DeviceRequest& request);
/// Start it last, so that the other features see one queue, used by one thread at a time.
void startSecondQueue(SimulatedDevice& device, const VkDeviceCreateInfo& info);

}  // namespace clasp::simulator
