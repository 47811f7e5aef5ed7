#include "simulator/objects/jobs.h"

#include "gpu/injected_memory.h"
#include "spirv/simulator/objects.h"

namespace clasp::simulator {
namespace {

static_assert(sizeof(Job) <= kArgumentBytes);

VkDeviceAddress upload(CommandBuffer& buffer, Job job) {
  const GpuBlock& arguments = buffer.part<InjectedMemory>().newArguments();
  storeJob(static_cast<SimulatedDevice&>(buffer.device), job, arguments);
  return arguments.address();
}

}  // namespace

constinit const Pass kBeginJob = {kBeginShader};
constinit const Pass kEndJob = {kEndShader};

void storeJob(const SimulatedDevice& device, Job job, const GpuBlock& arguments) {
  job.tableRoot = device.gpu->table.rootAddress();
  job.status = device.status.address();
  *arguments.as<Job>() = job;
}

JobRecorder::JobRecorder(CommandBuffer& buffer, Job job)
    : buffer_(buffer), plan_(GpuContext::of(buffer.device), upload(buffer, job)) {
  plan_.add(kBeginJob, 1);
}

void JobRecorder::record() {
  plan_.add(kEndJob, 1);
  // The program's barriers name the build stage, so the passes are chained to that stage at both ends.
  constexpr Scope kBuildStage = {kBuildAccess.stages, 0};
  Injection(buffer_).run(kBuildStage, plan_, kBuildAccess | kHostReads);
}

}  // namespace clasp::simulator
