#include "simulator/passes.h"

namespace clasp::simulator {
namespace {

static_assert(sizeof(Job) <= kArgumentBytes);

constexpr uint32_t kBeginCode[] = {
#include "spirv/clasp_simulator/begin.comp.inc"
};
constexpr uint32_t kEndCode[] = {
#include "spirv/clasp_simulator/end.comp.inc"
};
constexpr uint32_t kMeasureCode[] = {
#include "spirv/clasp_simulator/measure.comp.inc"
};
constexpr uint32_t kPackCode[] = {
#include "spirv/clasp_simulator/pack.comp.inc"
};
constexpr uint32_t kWriteCode[] = {
#include "spirv/clasp_simulator/write.comp.inc"
};
constexpr uint32_t kInstancesCode[] = {
#include "spirv/clasp_simulator/instances.comp.inc"
};

}  // namespace

Pass measurePass(uint32_t op) { return {kMeasureCode, op}; }
Pass packPass(bool acrossBlocks) { return {kPackCode, acrossBlocks ? 1U : 0U}; }
Pass writePass(uint32_t op) { return {kWriteCode, op}; }
Pass instancesPass(InstancesStep step) { return {kInstancesCode, static_cast<uint32_t>(step)}; }

void recordJob(SimulatedCommandBuffer& buffer, Job job, std::span<const Step> steps) {
  auto& device = static_cast<SimulatedDevice&>(buffer.device);
  const GpuBlock& arguments = buffer.newArguments();
  job.tableRoot = device.gpu->table.rootAddress();
  job.status = device.status.address();
  *arguments.as<Job>() = job;

  PassPlan plan(*device.gpu, arguments.address());
  plan.add({kBeginCode}, 1);
  for (const Step& step : steps) plan.add(step.pass, step.items);
  plan.add({kEndCode}, 1);
  // The program's barriers name the build stage, so the passes are chained to that stage at both ends.
  constexpr Scope kBuildStage = {kBuildAccess.stages, 0};
  Injection(buffer).run(kBuildStage, plan, kBuildAccess | kHostReads);
}

}  // namespace clasp::simulator
