#pragma once

#include "gpu/injection.h"
#include "simulator/objects/simulated_device.h"

namespace clasp::simulator {

extern const Pass kBeginJob;
extern const Pass kEndJob;

void storeJob(const SimulatedDevice& device, Job job, const GpuBlock& arguments);

/// A job's passes, between those that begin and end every job. Each step may throw, and then nothing is recorded.
class JobRecorder {
 public:
  JobRecorder(CommandBuffer& buffer, Job job);
  void add(const Pass& pass, uint64_t items) { plan_.add(pass, items); }
  /// Records the passes where a build would run.
  void record();

 private:
  CommandBuffer& buffer_;
  PassPlan plan_;
};

}  // namespace clasp::simulator
