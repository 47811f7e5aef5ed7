#pragma once

#include <initializer_list>

#include "gpu/injection.h"
#include "simulator/simulated_device.h"

namespace clasp::simulator {

Pass measurePass(uint32_t op);
Pass packPass(bool acrossBlocks);
Pass writePass(uint32_t op);

enum class InstancesStep { kCopy, kCopyFromPointers, kFillGaps };
Pass instancesPass(InstancesStep step);

struct Step {
  Pass pass;
  uint64_t items;
};

/// Records the steps, between the passes that begin and end every job, where a build would run. Throws on failure.
void recordJob(SimulatedCommandBuffer& buffer, Job job, std::span<const Step> steps);

}  // namespace clasp::simulator
