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

struct RecordArray {
  VkDeviceAddress address;
  uint32_t stride;
  uint32_t most;  // Not 0.
  VkDeviceAddress count = 0;
};

/// The results of kCopyRecords.
GpuBlock copyRecords(SimulatedDevice& device, Lane& lane, const RecordArray& records, uint32_t bytesEach);

/// Empty unless all of them can be read.
template <typename Record>
std::vector<Record> readRecords(SimulatedDevice& device, Lane& lane, const RecordArray& records) {
  const GpuBlock copies = copyRecords(device, lane, records, sizeof(Record));
  const auto* first = reinterpret_cast<const Record*>(copies.as<std::byte>() + kCopiesOffset);
  return {first, first + *copies.as<uint32_t>()};
}

/// Whether one of the program's buffers covers the range, and has memory for all of it.
bool hasMemory(SimulatedDevice& device, Lane& lane, AddressRange range);

struct InstanceArray {
  /// kOwn is a plain array in the simulator's memory.
  enum Kind : uint8_t { kPlain, kPointers, kOwn };

  VkDeviceAddress address;
  uint32_t count;
  Kind kind;
};

std::vector<InstanceFacts> surveyInstances(SimulatedDevice& device, Lane& lane, const InstanceArray& instances);
/// The lists must follow each other, and none may be empty.
std::vector<ClusterFacts> surveyClusters(SimulatedDevice& device, Lane& lane, const std::vector<ReferenceList>& lists);
/// The geometry word of each triangle of these clusters.
std::vector<uint32_t> surveyGeometries(SimulatedDevice& device, Lane& lane, std::span<const ClusterFacts> clusters);

}  // namespace clasp::simulator
