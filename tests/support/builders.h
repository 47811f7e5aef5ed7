#pragma once

#include <list>

#include "support/operation.h"

namespace clasp::test {

/// Each cluster is a strip with 8-bit indices and vertices of its own, all at the origin.
struct Shape {
  uint32_t clusters = 4;
  uint32_t triangles = 4;
  uint32_t vertices = 6;
};

/// Makes and owns valid operations. An operation that is passed in must already have executed.
class Builders {
 public:
  static constexpr uint32_t kFirstClusterId = 100;
  static constexpr uint32_t kVertexBytes = 12;

  explicit Builders(const kit::Device& device, kit::Placement placement = kit::Placement::kMapped)
      : device_(device), placement_(placement) {}

  Operation& clusters(Mode mode = kImplicit, Shape shape = {});
  /// With no vertices, as is usual.
  Operation& templates(Mode mode = kImplicit, Shape shape = {});
  Operation& instantiation(const Operation& templates, Mode mode = kImplicit);
  Operation& templateIndices(const Operation& templates, Mode mode = kImplicit);
  /// Shares the clusters out evenly. The references are the clusters' own address array.
  Operation& bottomLevel(const Operation& clusters, Mode mode = kImplicit, uint32_t structures = 2);
  /// With noMoveOverlap, so that it can be repeated.
  Operation& move(const Operation& source, Mode mode = kImplicit);
  /// Any operation, after executing those that it needs.
  Operation& any(Op op, Mode mode);

  Operation& execute(Operation& operation) const;
  void destroyOperations() { operations_.clear(); }

 private:
  template <typename Record>
  Operation& fromTriangles(Op op, Mode mode, Shape shape);
  VkDeviceAddress addVertices(Operation& operation) const;

  const kit::Device& device_;
  kit::Placement placement_;
  std::list<Operation> operations_;
};

}  // namespace clasp::test
