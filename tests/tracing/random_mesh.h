// Seeded random clusters, both as a program's arrays and as the triangles that those mean.
#pragma once

#include "support/operation.h"
#include "tracing/tracers.h"

namespace clasp::test {

struct Encoding {
  enum Kind : uint8_t { kFloat, kSigned, kUnsigned };
  VkFormat format;
  uint32_t components;
  uint32_t bits;
  Kind kind;
};

struct Triangle {
  std::array<Vector, 3> corners;
  uint32_t cluster;
  uint32_t primitive;
  uint32_t geometry;
  uint32_t flags;
};

struct RandomMesh {
  static constexpr uint32_t kClusters = 16;
  static constexpr uint32_t kMostTriangles = 24;
  static constexpr uint32_t kGeometries = 16;

  RandomMesh(uint32_t seed, const Encoding& encoding);

  std::vector<uint8_t> bytes;
  /// Their addresses are offsets into `bytes`, or 0.
  std::vector<ClusterRecord> records;
  /// For each cluster.
  std::vector<std::vector<Triangle>> triangles;
};

}  // namespace clasp::test
