#include "simulator/trace/survey.h"

#include "simulator/objects/jobs.h"
#include "spirv/simulator/trace.h"

namespace clasp::simulator {
namespace {

template <typename Result>
std::vector<Result> collect(SimulatedDevice& device, Lane& lane, uint32_t variant, Job job, uint32_t count) {
  const GpuBlock results = device.gpu->memory.allocate(Heap::kReadback, (count + size_t{1}) * sizeof(Result));
  job.results = results.address();
  const SurveyPass pass(device, variant, job, count);
  lane.run([&](VkCommandBuffer commands) { pass.record(commands); });
  return {results.as<Result>(), results.as<Result>() + count};
}

GpuBlock runCopy(SimulatedDevice& device, Lane& lane, Job job) {
  GpuBlock copies =
      device.gpu->memory.allocate(Heap::kReadback, kCopiesOffset + VkDeviceSize{job.maxCount} * job.recordBytes);
  job.results = copies.address();
  const SurveyPass pass(device, kCopyRecords, job, job.maxCount);
  lane.run([&](VkCommandBuffer commands) { pass.record(commands); });
  return copies;
}

}  // namespace

SurveyPass::SurveyPass(SimulatedDevice& device, uint32_t variant, Job job, uint64_t items)
    : device_(device),
      arguments_(device.gpu->memory.allocate(Heap::kUpload, kArgumentBytes)),
      plan_(*device.gpu, arguments_.address()) {
  if (items > INT32_MAX) throw BudgetExceeded();
  job.mode = kCopyInstances;
  job.items = static_cast<uint32_t>(items);
  storeJob(device, job, arguments_);
  plan_.add(kBeginJob, 1);
  plan_.add({kSurveyShader, variant}, items);
  plan_.add(kEndJob, 1);
}

void SurveyPass::record(VkCommandBuffer commands) const {
  recordDispatches(device_.vk, commands, kPassWrites, plan_.steps(), kBuildAccess);
}

GpuBlock copyRecords(SimulatedDevice& device, Lane& lane, const RecordArray& records, uint32_t bytesEach) {
  Job job = {};
  job.given[kRecordArray] = records.address;
  job.given[kCountWord] = records.count;
  job.maxCount = records.most;
  job.recordStride = records.stride;
  job.recordBytes = bytesEach;
  return runCopy(device, lane, job);
}

bool hasMemory(SimulatedDevice& device, Lane& lane, AddressRange range) {
  // A job whose scratch is unusable gets a count of 0.
  Job job = {};
  job.given[kRecordArray] = job.given[kScratchData] = range.address;
  job.scratchBytes = range.size;
  job.maxCount = 1;
  return *runCopy(device, lane, job).as<uint32_t>() != 0;
}

std::vector<InstanceFacts> surveyInstances(SimulatedDevice& device, Lane& lane, const InstanceArray& instances) {
  Job job = {};
  if (instances.kind == InstanceArray::kOwn) {
    job.work = instances.address;
  } else {
    job.maxCount = instances.count;
    job.given[kRecordArray] = instances.address;
  }
  job.recordStride = job.recordBytes =
      instances.kind == InstanceArray::kPointers ? sizeof(VkDeviceAddress) : kInstanceBytes;
  return collect<InstanceFacts>(device, lane, kSurveyInstances, job, instances.count);
}

std::vector<ClusterFacts> surveyClusters(SimulatedDevice& device, Lane& lane, const std::vector<ReferenceList>& lists) {
  if (lists.empty()) return {};
  const GpuBlock work = uploadAll(device, lists);
  Job job = {};
  job.work = work.address();
  job.workCount = static_cast<uint32_t>(lists.size());
  return collect<ClusterFacts>(device, lane, kSurveyClusters, job, lists.back().first + lists.back().count);
}

std::vector<uint32_t> surveyGeometries(SimulatedDevice& device, Lane& lane, std::span<const ClusterFacts> clusters) {
  size_t triangles = 0;
  for (const ClusterFacts& cluster : clusters) triangles += cluster.triangles;
  if (triangles == 0) return {};
  const GpuBlock results = device.gpu->memory.allocate(Heap::kReadback, triangles * sizeof(uint32_t));
  std::vector<Run> runs;
  for (VkDeviceAddress next = results.address(); const ClusterFacts& cluster : clusters) {
    runs.push_back({.cluster = cluster.address, .entries = next, .count = cluster.triangles});
    next += cluster.triangles * sizeof(uint32_t);
  }
  const GpuBlock work = uploadAll(device, runs);
  const SurveyPass pass(device, kSurveyGeometries, {.work = work.address()}, runs.size() * kLanesPerRun);
  lane.run([&](VkCommandBuffer commands) { pass.record(commands); });
  return {results.as<uint32_t>(), results.as<uint32_t>() + triangles};
}

}  // namespace clasp::simulator
