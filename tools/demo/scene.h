#pragma once

#include <optional>

#include "kit/pipelines.h"
#include "mesh.h"
#include "operation.h"

/// Turns the mesh so that the rays, which run down the z axis, see its waves.
VkAccelerationStructureInstanceKHR tiltedInstance();

/// An animated mesh. Its templates are built once; its clusters, BLAS and TLAS are rebuilt each frame.
struct Scene {
  explicit Scene(const kit::Device& gpu);

  void load();
  /// Returns how many rays hit a cluster.
  size_t renderFrame(float time);

  static constexpr uint32_t kImageSide = 256;

  const kit::Device& device;
  const ClusteredMesh mesh = makeClusteredGrid(48);
  const uint32_t clusterCount = static_cast<uint32_t>(mesh.clusters.size());
  float waveHeight = 0.1F;

  kit::Buffer indices{device, mesh.indices, kit::kBuildInput, "indices"};
  kit::Buffer restVertices{device, mesh.vertices, kit::kStorage, "rest vertices"};
  kit::Buffer vertices{device, mesh.vertices, kit::kStorage | kit::kBuildInput, "vertices"};
  kit::Buffer bounds{device, std::vector{0.0F, 0.0F, -0.25F, 1.0F, 1.0F, 0.25F}, kit::kBuildInput, "bounds"};
  kit::Buffer templateRecords;
  kit::Buffer instantiateRecords;
  kit::Buffer instantiateCount{device, sizeof(uint32_t), kit::kStorage | kit::kBuildInput, "instantiation count"};
  kit::Buffer bottomLevelRecord;
  kit::Buffer instances{device, std::vector{tiltedInstance()}, kit::kAnyUse, "instances"};
  kit::Buffer image{device, sizeof(int32_t) * kImageSide * kImageSide, kit::kStorage, "image"};

  VkClusterAccelerationStructureTriangleClusterInputNV triangleInput;
  Operation templates;
  Operation instantiation;
  VkClusterAccelerationStructureMoveObjectsInputNV moveInput;
  Operation compaction;
  VkClusterAccelerationStructureClustersBottomLevelInputNV bottomLevelInput;
  Operation bottomLevel;
  kit::Structure topLevel{device, kit::Structure::instances(instances.address), 1};

  kit::ComputePipeline animation;
  std::optional<kit::RayPipeline> tracer;
  bool tracerAllowsClusters = true;
  bool rebuildsBottomLevel = true;
  kit::Commands commands{device};

 private:
  void record(const char* label, const Operation& operation) const;
  uint32_t framesRendered_ = 0;
};
