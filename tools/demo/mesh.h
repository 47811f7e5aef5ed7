#pragma once

#include <array>
#include <cstdint>
#include <vector>

inline constexpr uint32_t kClusterVertices = 64;
inline constexpr uint32_t kClusterTriangles = 64;

/// A mesh in clusters. Cluster i has the vertices from i * kClusterVertices on, and 8-bit indices into them.
struct ClusteredMesh {
  struct Cluster {
    uint32_t firstIndex;
    uint32_t triangles;
    uint32_t vertices;
  };

  std::vector<Cluster> clusters;
  std::vector<std::array<float, 3>> vertices;
  std::vector<uint8_t> indices;
};

/// The unit square, as a grid of `side` by `side` quads.
ClusteredMesh makeClusteredGrid(uint32_t side);
