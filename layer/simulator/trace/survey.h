// The host's side of survey.comp. Each function waits for the queue, and throws on failure.
#pragma once

#include <algorithm>

#include "gpu/injection.h"
#include "simulator/split/lane.h"
#include "simulator/trace/protocol.h"

namespace clasp::simulator {

/// One variant of the shader, ready to record. It must outlive its execution.
class SurveyPass {
 public:
  SurveyPass(SimulatedDevice& device, uint32_t variant, Job job, uint64_t items);
  void record(VkCommandBuffer commands) const;

 private:
  SimulatedDevice& device_;
  GpuBlock arguments_;
  PassPlan plan_;
};

template <typename Item>
GpuBlock uploadAll(SimulatedDevice& device, const std::vector<Item>& items) {
  constexpr size_t kAlignment = 16;
  GpuBlock block = device.gpu->memory.allocate(Heap::kUpload, std::max(items.size() * sizeof(Item), kAlignment));
  std::ranges::copy(items, block.as<Item>());
  return block;
}

struct InstanceArray {
  VkDeviceAddress address;
  uint32_t count;
  bool holdsPointers;
};

std::vector<InstanceFacts> surveyInstances(SimulatedDevice& device, Lane& lane, const InstanceArray& instances);
/// The lists must follow each other, and none may be empty.
std::vector<ClusterFacts> surveyClusters(SimulatedDevice& device, Lane& lane, const std::vector<ReferenceList>& lists);
/// The geometry word of each triangle of these clusters.
std::vector<uint32_t> surveyGeometries(SimulatedDevice& device, Lane& lane, std::span<const ClusterFacts> clusters);

}  // namespace clasp::simulator
