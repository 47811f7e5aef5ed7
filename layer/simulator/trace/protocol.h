// What the host and survey.comp pass to each other.
#ifndef CLASP_SIMULATOR_TRACE_PROTOCOL_H
#define CLASP_SIMULATOR_TRACE_PROTOCOL_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::simulator)

// The shader's variants, with what each reads at Job::work and writes at Job::results.
const uint32_t kSurveyInstances = 0u;   // Instances, or if 0 the program's, to InstanceFacts.
const uint32_t kSurveyClusters = 1u;    // ReferenceList, to ClusterFacts.
const uint32_t kSurveyGeometries = 2u;  // Run, to a geometry word for each triangle at `entries`.
const uint32_t kGatherTriangles = 3u;   // Run, to vertices and the entries of a HitRecord.
const uint32_t kCopyRecords = 4u;       // The program's records, to their count and then themselves, packed.

const uint32_t kCopiesOffset = 8u;
const uint32_t kLanesPerRun = 8u;

// What an instance refers to.
const uint32_t kRefersToNothing = 0u;
const uint32_t kRefersToOrdinary = 1u;
const uint32_t kRefersToClusters = 2u;

struct InstanceFacts {
  uint32_t instance[16];
  uint32_t target;
  uint32_t references;
  uint32_t buildFlags;
  uint32_t padding;
};

struct ReferenceList {
  uint64_t bottomLevel;
  uint32_t first;  // Among the references of all the lists.
  uint32_t count;
};

struct ClusterFacts {
  uint64_t address;
  uint64_t hash;
  uint32_t triangles;  // 0 if there is nothing to hit.
  uint32_t geometry;
  uint32_t traits;
  uint32_t padding;
};

// Consecutive triangles of one cluster.
struct Run {
  uint64_t cluster;
  uint64_t vertices;
  uint64_t entries;
  uint64_t geometryEntry;  // 0 unless the run starts a geometry.
  uint32_t first;
  uint32_t count;
  uint32_t firstInPart;
  uint32_t geometryIndex;
};

CLASP_SHARED_END

#endif
