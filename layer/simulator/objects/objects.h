// What the simulator's objects look like and how large they are, for the size query and for the shaders alike.
#ifndef CLASP_SIMULATOR_OBJECTS_H
#define CLASP_SIMULATOR_OBJECTS_H

#include "schema/records.h"

CLASP_SHARED_BEGIN(clasp::simulator)
CLASP_SHARED_USING(schema)

// An object is a header, then `payloadBytes` that a move carries along, then padding up to `size` that nothing
// touches. Only templates have a payload (their indices, as 32-bit words); geometry would go there too.
struct ObjectHeader {
  uint32_t magic;  // kObjectMagic plus the object's type.
  uint32_t size;
  uint32_t clusterId;
  uint32_t primitives;  // Triangles, or a BLAS's references.
  uint32_t vertices;
  uint32_t truncatedBits;
  uint32_t geometryIndex;
  uint32_t payloadBytes;
};

const uint32_t kObjectMagic = 0xC1A55000u;
const uint32_t kPayloadOffset = 64u;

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

CLASP_SHARED_END

#endif
