// The arguments of the simulator's shaders, and how they use the program's scratch memory.
#ifndef CLASP_SIMULATOR_JOB_H
#define CLASP_SIMULATOR_JOB_H

#include "simulator/objects/objects.h"

CLASP_SHARED_BEGIN(clasp::simulator)

// The mode of a job that is no cluster operation, and uses only kRecordArray.
const uint32_t kCopyInstances = 3u;

// Scratch holds a 64-bit offset for each block of records, then an entry for each record, then a move's staged objects.
const uint32_t kBlockRecords = 1024u;
const uint32_t kEntryBytes = 16u;  // Size, staging offset, and 64-bit offset within the block.

CLASP_SHARED uint64_t entriesOffset(uint32_t maxCount) { return 8u * (uint64_t(maxCount) / kBlockRecords + 1u); }

CLASP_SHARED uint64_t stagingOffset(uint32_t maxCount) {
  return entriesOffset(maxCount) + kEntryBytes * uint64_t(maxCount);
}

// Shared by all of a device's jobs, in memory that the host reads.
struct DeviceStatus {
  uint64_t faultAddress;  // The latest address that a build needed and no buffer covered.
  uint32_t lost;
  uint32_t padding;
};

// VertexFormat::type.
const uint32_t kFloating = 0u;
const uint32_t kFraction = 1u;
const uint32_t kSignedFraction = 2u;

struct VertexFormat {
  uint32_t components;  // Those of the position.
  uint32_t bits;        // Of each.
  uint32_t type;
  uint32_t bytes;
};

struct Job {
  uint64_t tableRoot;
  uint64_t status;
  uint64_t given[kOperandCount];
  uint64_t addressStride;
  uint64_t sizeStride;
  uint64_t recordStride;
  uint64_t resultBytes;
  uint64_t scratchBytes;
  uint64_t instanceCopies;
  uint64_t work;
  uint64_t results;
  // Written by the first pass.
  uint64_t table;
  uint64_t resolved[kOperandCount];
  uint32_t count;
  uint32_t stagedBytes;
  uint32_t lastOrdinary;  // The last visible instance whose BLAS is the driver's own, or 0.

  uint32_t recordBytes;
  uint32_t mode;
  uint32_t indirect;
  uint32_t maxCount;
  uint32_t alignment;
  uint32_t maxPrimitives;
  uint32_t maxVertices;
  uint32_t minTruncatedBits;
  uint32_t micromaps;
  uint32_t movedType;
  uint32_t losesDevice;
  uint32_t severalGeometries;  // A cluster's triangles may differ in their geometry index.
  uint32_t buildFlags;
  uint32_t lanes;  // Threads that share the writing of one object.
  uint32_t workCount;
  uint32_t items;
  uint32_t keepsShapes;  // Only rays need them.
  VertexFormat vertexFormat;
};

CLASP_SHARED_END

#endif
