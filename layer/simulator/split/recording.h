// Cuts a command buffer in two, so that the host can act between its halves.
//
// The program's handle holds the commands up to the first cut. Later ones go to sequels from the same pool, each of
// which starts by repeating the commands that set state.
#pragma once

#include "simulator/split/kept.h"
#include "simulator/split/lane.h"

namespace clasp::simulator {

struct Sequel {
  Interlude before;
  VkCommandBuffer commands;
};

/// False under conditional rendering that can be neither paused nor inherited.
bool canSplit(const CommandBuffer& buffer);
/// Only outside render passes. Throws on failure.
void split(CommandBuffer& buffer, Interlude interlude);
inline void splitFor(CommandBuffer& buffer, std::function<void(Lane&)> work) {
  split(buffer, std::make_shared<std::function<void(Lane&)>>(std::move(work)));
}
/// Empty unless the command buffer was split.
std::span<const Sequel> sequelsOf(VkCommandBuffer handle);

/// Hooks commands below every other feature, and also in `device.vk`, so that what they call themselves is included.
void interceptAtBottom(SimulatedDevice& device, HookTable hooks, DeviceDispatch& driver);
void startSplitRecording(SimulatedDevice& device);

}  // namespace clasp::simulator
