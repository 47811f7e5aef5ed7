#pragma once

#include <list>

#include "kit/commands.h"
#include "tracing/random_mesh.h"

namespace clasp::test {

enum class Route : uint8_t { kDirect, kInstantiated, kWithTemplatesVertices };

/// Builds a random mesh into two BLAS, half of the clusters each, with no help from the host once it is recorded.
class ClusterScene : kit::Pinned {
 public:
  /// Instantiation adds these.
  static constexpr uint32_t kIdOffset = 0x7000'0002;
  static constexpr uint32_t kGeometryOffset = 3;

  ClusterScene(const kit::Device& device, const RandomMesh& mesh, const Encoding& encoding, Route route, bool moves);

  /// With `erases`, each step overwrites what it has read.
  void record(const kit::Commands& commands, bool erases) const;
  /// Records a copy of a BLAS's address into an instance.
  void refer(const kit::Commands& commands, uint32_t bottomLevel, const kit::Buffer& instances,
             uint32_t instance) const;

  kit::Buffer inputs;
  /// In the order that they run.
  std::list<Operation> operations;

 private:
  Operation& add(Op op, uint32_t records);
  void addMove(VkClusterAccelerationStructureTypeNV type);

  const kit::Device& device_;
};

}  // namespace clasp::test
