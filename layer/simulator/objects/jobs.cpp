#include "simulator/objects/jobs.h"

#include "gpu/injected_memory.h"
#include "spirv/simulator/objects.h"

namespace clasp::simulator {
namespace {

static_assert(sizeof(Job) <= kArgumentBytes);

VkDeviceAddress upload(CommandBuffer& buffer, Job job) {
  const auto& device = static_cast<SimulatedDevice&>(buffer.device);
  const GpuBlock& arguments = buffer.part<InjectedMemory>().newArguments();
  job.tableRoot = device.gpu->table.rootAddress();
  job.status = device.status.address();
  *arguments.as<Job>() = job;
  return arguments.address();
}

}  // namespace

JobRecorder::JobRecorder(CommandBuffer& buffer, Job job)
    : buffer_(buffer), plan_(GpuContext::of(buffer.device), upload(buffer, job)) {
  plan_.add({kBeginShader}, 1);
}

void JobRecorder::record() {
  plan_.add({kEndShader}, 1);
  // The program's barriers name the build stage, so the passes are chained to that stage at both ends.
  constexpr Scope kBuildStage = {kBuildAccess.stages, 0};
  Injection(buffer_).run(kBuildStage, plan_, kBuildAccess | kHostReads);
}

}  // namespace clasp::simulator
