#include "tracing/random_mesh.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace clasp::test {
namespace {

/// Stores a value between 1/64 and 1 at a bit offset, and returns what it has become.
float encode(float value, const Encoding& encoding, uint8_t* vertex, uint32_t axis) {
  auto bits = std::bit_cast<uint32_t>(value);
  if (encoding.kind != Encoding::kFloat) {
    const auto largest = static_cast<float>((1U << (encoding.bits - (encoding.kind == Encoding::kSigned ? 1 : 0))) - 1);
    bits = static_cast<uint32_t>(std::lround(value * largest));
    value = static_cast<float>(bits) / largest;
  } else if (encoding.bits == 16) {
    value = std::bit_cast<float>(bits >> 13 << 13);
    bits = (bits >> 13) - ((127 - 15) << 10);
  }
  for (uint32_t i = 0, at = axis * encoding.bits; i < encoding.bits; ++i, ++at) {
    vertex[at / 8] |= static_cast<uint8_t>((bits >> i & 1) << at % 8);
  }
  return value;
}

}  // namespace

RandomMesh::RandomMesh(uint32_t seed, const Encoding& encoding) : bytes(16) {
  std::mt19937 random(seed);
  const auto below = [&](uint32_t end) { return static_cast<uint32_t>(random() % end); };
  const auto fraction = [&] { return static_cast<float>(below(1U << 20)) / (1U << 20); };
  const auto room = [&](size_t size) {
    const size_t offset = bytes.size();
    bytes.resize(offset + (size + 15) / 16 * 16);
    return offset;
  };
  const uint32_t packedBytes = encoding.bits == 10 ? 4 : encoding.components * encoding.bits / 8;

  for (uint32_t c = 0; c < kClusters; ++c) {
    const uint32_t count = 1 + below(encoding.bits > 10 ? kMostTriangles : 6);
    const uint32_t truncation = encoding.kind == Encoding::kFloat ? std::array{0U, 5U, 9U, 12U, 16U}[below(5)] : 0;
    const uint32_t indexBytes = 1U << below(3);
    const uint32_t indexStride = indexBytes * (1 + below(2));
    const uint32_t vertexStride = packedBytes + 4 * below(2);
    // Indices start anywhere, and may leave gaps as those into a whole mesh do.
    const uint32_t firstIndex = below(2) * below(indexBytes == 1 ? 100 : 400);
    const uint32_t spread = 1 + below(2) * 2;
    const uint32_t base = below(kGeometries / 2) | below(8) << 29;
    const ClusterRecord record = {
        .clusterID = static_cast<uint32_t>(random()) & ~1U,
        .triangleCount = count & 0x1FF,
        .vertexCount = (count + 2) & 0x1FF,
        .positionTruncateBitCount = truncation & 0x3F,
        .indexType = indexBytes & 0xF,
        .baseGeometryIndexAndGeometryFlags =
            std::bit_cast<VkClusterAccelerationStructureGeometryIndexAndGeometryFlagsNV>(base),
        .indexBufferStride = static_cast<uint16_t>(indexStride == indexBytes ? 0 : indexStride),
        .vertexBufferStride = static_cast<uint16_t>(vertexStride),
        .indexBuffer = room(size_t{3} * count * indexStride),
        .vertexBuffer = room(size_t{firstIndex + spread * (count + 2)} * vertexStride),
        .geometryIndexAndFlagsBuffer = below(2) != 0 ? room(size_t{4} * count) : 0};

    // A strip that zigzags across a cell of its own. It never overlaps itself, so no two triangles tie for a ray.
    std::vector<Vector> positions(count + 2);
    for (uint32_t v = 0; v < positions.size(); ++v) {
      const float along = (static_cast<float>(v) + fraction() / 2) / static_cast<float>(positions.size());
      const uint32_t row = c / 4;
      const Vector wanted = {(static_cast<float>(c % 4) + 0.1F + 0.85F * along) / 4,
                             (static_cast<float>(row) + (v % 2 != 0 ? 0.95F : 0.1F)) / 4, 0.1F + 0.5F * fraction()};
      uint8_t* vertex = &bytes[record.vertexBuffer + size_t{firstIndex + spread * v} * vertexStride];
      for (uint32_t axis = 0; axis < std::min(encoding.components, 3U); ++axis) {
        const auto bits = std::bit_cast<uint32_t>(encode(wanted[axis], encoding, vertex, axis));
        positions[v][axis] = std::bit_cast<float>(bits >> truncation << truncation);
      }
    }
    for (auto& own = triangles.emplace_back(); own.size() < count;) {
      const auto t = static_cast<uint32_t>(own.size());
      const uint32_t word = record.geometryIndexAndFlagsBuffer != 0 ? below(kGeometries / 2) | below(8) << 29 : 0;
      if (word != 0) std::memcpy(&bytes[record.geometryIndexAndFlagsBuffer + size_t{4} * t], &word, 4);
      Triangle triangle = {{}, record.clusterID, t, (base + word) & 0xFFFFFF, (base | word) >> 29};
      for (uint32_t corner = 0, turn = below(3); corner < 3; ++corner) {
        const uint32_t v = t + (corner + turn) % 3;
        const uint32_t index = firstIndex + spread * v;
        std::memcpy(&bytes[record.indexBuffer + size_t{3 * t + corner} * indexStride], &index, indexBytes);
        triangle.corners[corner] = positions[v];
      }
      own.push_back(triangle);
    }
    records.push_back(record);
  }
}

}  // namespace clasp::test
