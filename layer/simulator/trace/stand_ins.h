// The ordinary BLAS that the driver traces in place of a cluster BLAS.
#pragma once

#include <map>

#include "simulator/split/lane.h"
#include "simulator/trace/parts.h"

namespace clasp::simulator {

/// The most that a driver may ask for, of a structure's offset and of its scratch.
inline constexpr VkDeviceSize kStructureAlignment = 256;

struct StandIn {
  struct Part {
    /// The structure, then the entries.
    GpuBlock memory;
    VkAccelerationStructureKHR handle = VK_NULL_HANDLE;
    VkDeviceAddress address = 0;
    // As in HitRecord.
    VkDeviceAddress entries = 0;
    uint32_t geometries = 0;
    uint32_t triangles = 0;
    bool twoSided = false;
  };

  explicit StandIn(const Device& owner) : device(owner) {}
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() { destroyStructures(); }
  void destroyStructures() noexcept;

  const Device& device;
  std::vector<Part> parts;
  bool isBuilt = false;
};

/// Builds stand-ins a batch at a time, so that the memory which building takes stays bounded.
class StandInBuilder {
 public:
  StandInBuilder(SimulatedDevice& device, Lane& lane) : device_(device), lane_(lane) {}

  /// Takes the memory of a stand-in that is no longer traced. An animated scene then allocates none.
  void recycle(StandIn& unused);
  /// These two throw on failure. The stand-ins concerned stay unbuilt, and later ones are unaffected.
  void add(StandIn& standIn, std::vector<PartPlan> plans, VkBuildAccelerationStructureFlagsKHR flags);
  void finish();

 private:
  struct Build {
    StandIn::Part* part;
    PartPlan plan;
    VkAccelerationStructureBuildGeometryInfoKHR info;
    std::vector<VkAccelerationStructureGeometryKHR> geometries;
    std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
    VkDeviceSize scratchBytes = 0;
  };

  struct Batch {
    std::vector<StandIn*> standIns;
    std::vector<Build> builds;
    /// Triangles and geometries.
    size_t weight = 0;
  };

  GpuBlock allocate(VkDeviceSize bytes);
  Build prepare(StandIn::Part& part, PartPlan plan, VkBuildAccelerationStructureFlagsKHR flags);

  SimulatedDevice& device_;
  Lane& lane_;
  std::multimap<VkDeviceSize, GpuBlock> spare_;
  Batch batch_;
};

}  // namespace clasp::simulator
