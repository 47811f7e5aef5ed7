#include "mesh.h"

#include <meshoptimizer.h>

ClusteredMesh makeClusteredGrid(uint32_t side) {
  std::vector<std::array<float, 3>> vertices;
  std::vector<uint32_t> indices;
  for (uint32_t y = 0; y <= side; ++y) {
    for (uint32_t x = 0; x <= side; ++x) {
      const auto here = static_cast<uint32_t>(vertices.size());
      const uint32_t above = here + side + 1;
      vertices.push_back(
          {static_cast<float>(x) / static_cast<float>(side), static_cast<float>(y) / static_cast<float>(side), 0});
      if (x < side && y < side) indices.insert(indices.end(), {here, here + 1, above, here + 1, above + 1, above});
    }
  }

  std::vector<meshopt_Meshlet> meshlets(
      meshopt_buildMeshletsBound(indices.size(), kClusterVertices, kClusterTriangles));
  std::vector<uint32_t> meshletVertices(meshlets.size() * kClusterVertices);
  ClusteredMesh mesh;
  mesh.indices.resize(meshlets.size() * kClusterTriangles * 3);
  meshlets.resize(meshopt_buildMeshlets(meshlets.data(), meshletVertices.data(), mesh.indices.data(), indices.data(),
                                        indices.size(), vertices[0].data(), vertices.size(), sizeof vertices[0],
                                        kClusterVertices, kClusterTriangles, 0));
  for (const meshopt_Meshlet& meshlet : meshlets) {
    mesh.clusters.push_back({meshlet.triangle_offset, meshlet.triangle_count, meshlet.vertex_count});
    for (uint32_t i = 0; i < meshlet.vertex_count; ++i) {
      mesh.vertices.push_back(vertices[meshletVertices[meshlet.vertex_offset + i]]);
    }
    mesh.vertices.resize(mesh.clusters.size() * kClusterVertices);
  }
  return mesh;
}
