// Builds each TLAS for the driver, and keeps what it refers to alive.
#pragma once

#include <unordered_map>

#include "simulator/objects/hit_table.h"
#include "simulator/trace/stand_ins.h"
#include "simulator/trace/survey.h"

namespace clasp::simulator {

/// A TLAS build as the program recorded it.
struct SceneBuild {
  VkAccelerationStructureKHR source;  // Null unless it is an update.
  VkAccelerationStructureKHR destination;
  VkBuildAccelerationStructureFlagsKHR flags;
  VkGeometryFlagsKHR geometryFlags;
  InstanceArray instances;
};

/// How many instances the driver may get for that many of the program's.
uint32_t withRoomForParts(uint32_t instances);
/// The size of the driver's TLAS, built with no flags.
VkDeviceSize topLevelBytes(const Device& device, uint32_t instances);

class Scenes {
 public:
  Scenes(SimulatedDevice& device, HitTable& hits) : device_(device), hits_(hits) {}

  /// For each structure that could become a TLAS.
  void create(VkAccelerationStructureKHR handle, VkDeviceSize size);
  void destroy(VkAccelerationStructureKHR handle) noexcept;
  /// Its memory has been overwritten.
  void vacate(VkAccelerationStructureKHR handle) noexcept;

  // These run between the halves of a command buffer, and throw on failure.
  void build(Lane& lane, const SceneBuild& wanted);
  void copy(Lane& lane, VkAccelerationStructureKHR source, VkAccelerationStructureKHR destination);

 private:
  using SharedStandIn = std::shared_ptr<StandIn>;
  using Instances = std::vector<VkAccelerationStructureInstanceKHR>;
  /// By the address of a cluster BLAS.
  using StandIns = std::unordered_map<VkDeviceAddress, SharedStandIn>;

  /// What one build of a TLAS refers to. Copies of the TLAS share it.
  struct Scene {
    explicit Scene(HitTable& table) : hits(table) {}
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene();

    HitTable& hits;
    StandIns standIns;
    std::vector<uint32_t> slots;
    uint32_t instances = 0;
  };

  struct TopLevel {
    VkDeviceSize size;
    std::shared_ptr<Scene> scene;
  };

  struct Missing {
    StandIn* standIn;
    std::span<const ClusterFacts> clusters;
    VkBuildAccelerationStructureFlagsKHR flags;
  };

  void provideStandIns(Lane& lane, std::span<const InstanceFacts> instances, Scene& scene,
                       std::shared_ptr<Scene> replaced);
  void buildMissing(Lane& lane, StandInBuilder& builder, std::span<const Missing> missing);
  Instances translate(std::span<const InstanceFacts> instances, Scene& scene);

  SimulatedDevice& device_;
  HitTable& hits_;
  /// Held while waiting only for work that depends on nothing of the program's.
  std::mutex mutex_;
  /// By content, so that a BLAS which is moved, or built again from the same clusters, is not built again here.
  std::unordered_map<uint64_t, std::weak_ptr<StandIn>> known_;
  std::unordered_map<VkAccelerationStructureKHR, TopLevel> topLevels_;
};

}  // namespace clasp::simulator
