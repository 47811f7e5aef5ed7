// A captured build's triangles as a PLY file, with a colour for each cluster.
#pragma once

#include <array>
#include <ostream>
#include <vector>

#include "validation/features/cluster/dump/captured_build.h"

namespace clasp::validation {

class MeshFile {
 public:
  /// Leaves out triangles with a corner that could not be read, or is not finite, which importers refuse.
  explicit MeshFile(const CapturedBuild& build);

  bool empty() const { return faces_.empty(); }
  void write(std::ostream& out) const;

 private:
  struct Vertex {
    std::array<float, 3> position;
    std::array<uint8_t, 4> colour;
    uint32_t record;
  };

  void addCluster(const CapturedBuild& build, uint32_t record);

  std::vector<Vertex> vertices_;
  std::vector<std::array<uint32_t, 3>> faces_;
};

}  // namespace clasp::validation
