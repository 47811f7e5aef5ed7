// What the simulator's objects look like and how large they are, for the size query and for the shaders alike.
#ifndef CLASP_SIMULATOR_OBJECTS_H
#define CLASP_SIMULATOR_OBJECTS_H

#include "schema/records.h"

CLASP_SHARED_BEGIN(clasp::simulator)
CLASP_SHARED_USING(schema)

// An object is a header, then `payloadBytes` that a move carries along, then padding up to `size` that nothing touches.
//
//   Cluster    A shape, then if kHasGeometries each triangle's geometry index.
//   Template   32-bit indices, then if kHasGeometries the record's geometry words, then if kHasShape a shape.
//   BLAS       The addresses of its clusters.
//
// A shape is a word for each triangle, with its three corners and its geometry flags, then the vertices' positions as
// floats without the bytes that truncation has emptied.
struct ObjectHeader {
  uint32_t magic;  // kObjectMagic plus the object's type.
  uint32_t size;
  uint32_t clusterId;
  uint32_t primitives;  // Triangles, or a BLAS's references.
  uint32_t vertices;
  uint32_t truncatedBits;
  uint32_t geometry;  // Index and flags: a template's base, or those of a cluster's first triangle.
  uint32_t payloadBytes;
  uint32_t traits;
  uint32_t buildFlags;
  // Of all that a ray can learn from a cluster.
  uint32_t hashLow;
  uint32_t hashHigh;
};

const uint32_t kObjectMagic = 0xC1A55000u;
const uint32_t kPayloadOffset = 64u;

// Traits.
const uint32_t kHasGeometries = 1u;
const uint32_t kHasShape = 2u;
const uint32_t kShapeIsWhole = 4u;
const uint32_t kIsMixed = 8u;  // Its triangles differ in their geometry index or flags.
const uint32_t kHasMicromaps = 16u;

const uint32_t kCornerBits = 9u;
const uint32_t kCornerMask = (1u << kCornerBits) - 1u;
const uint32_t kMantissaBits = 23u;
const uint32_t kGeometryIndexMask = 0xFFFFFFu;
const uint32_t kGeometryFlagsShift = 29u;
const uint32_t kGeometryFlagsMask = 7u << kGeometryFlagsShift;

/// Indices add up, and flags combine.
CLASP_SHARED uint32_t addGeometries(uint32_t first, uint32_t second) {
  return ((first + second) & kGeometryIndexMask) | ((first | second) & kGeometryFlagsMask);
}

CLASP_SHARED uint64_t mixHash(uint64_t hash, uint32_t word) {
  const uint64_t product = (hash ^ word) * (uint64_t(0x9E3779B9u) << 32u | 0x7F4A7C15u);
  return product ^ product >> 29u;
}

CLASP_SHARED uint32_t componentBytes(uint32_t truncatedBits) {
  return 4u - (truncatedBits < kMantissaBits ? truncatedBits : kMantissaBits) / 8u;
}

CLASP_SHARED uint32_t shapeBytes(uint32_t triangles, uint32_t vertices, uint32_t truncatedBits) {
  return 4u * triangles + (3u * componentBytes(truncatedBits) * vertices + 3u) / 4u * 4u;
}

CLASP_SHARED uint64_t geometryBytes(uint64_t triangles) { return 4u * triangles; }

// Unaligned sizes. They are linear in their arguments, so the same formulas bound a whole command.
// The constants give the sizes measured on RTX cards: 384 bytes for one triangle, 1,536 for a BLAS of one cluster.

CLASP_SHARED uint64_t clusterBytes(uint64_t clusters, uint64_t triangles, uint64_t vertices, uint32_t truncatedBits,
                                   bool micromaps) {
  const uint32_t bytesPerVertex = 3u * ((39u - (truncatedBits < 23u ? truncatedBits : 23u)) / 8u);
  return 256u * clusters + (micromaps ? 8u : 4u) * triangles + bytesPerVertex * vertices;
}

CLASP_SHARED uint64_t indexBytes(uint64_t triangles) { return 12u * triangles; }

CLASP_SHARED uint64_t templateBytes(uint64_t templates, uint64_t triangles) {
  return kPayloadOffset * templates + indexBytes(triangles);
}

CLASP_SHARED uint64_t bottomLevelBytes(uint64_t structures, uint64_t references) {
  return 1280u * structures + 64u * references;
}

CLASP_SHARED uint64_t payloadBytesOf(ObjectHeader header) {
  if (header.magic == kObjectMagic + kKindBottomLevel) return 8u * uint64_t(header.primitives);
  uint64_t bytes = geometryBytes((header.traits & kHasGeometries) != 0u ? header.primitives : 0u);
  if (header.magic == kObjectMagic + kKindCluster) {
    return bytes + shapeBytes(header.primitives, header.vertices, header.truncatedBits);
  }
  bytes += indexBytes(header.primitives);
  return bytes + ((header.traits & kHasShape) != 0u ? shapeBytes(header.primitives, header.vertices, 0u) : 0u);
}

/// What templates take beyond templateBytes() if their records have geometry words and vertices.
CLASP_SHARED uint64_t templateExtraBytes(uint64_t triangles, uint64_t vertices) {
  return geometryBytes(triangles) + 4u * triangles + 12u * vertices;
}

CLASP_SHARED_END

#endif
