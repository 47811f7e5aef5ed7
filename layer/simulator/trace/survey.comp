#version 460
#extension GL_GOOGLE_include_directive : require
// Tells the host what a TLAS is made of, and unpacks clusters for the driver. The variants are in protocol.h.
// The program may free or overwrite an object between two passes, so each pass approves it again.
#include "simulator/objects/objects.glsl"
#include "simulator/trace/protocol.h"

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Instances { InstanceFacts at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Lists { ReferenceList at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Clusters { ClusterFacts at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Runs { Run at[]; };

void surveyInstance(uint index) {
  uint64_t source = (JOB.work != 0u ? JOB.work : JOB.resolved[kRecordArray]) + index * JOB.recordStride;
  bool readable = JOB.work != 0u || index < JOB.count;
  if (JOB.recordBytes != kInstanceBytes && readable) {
    source = loadAddress(source);
    readable = canAccess(source, kInstanceBytes);
  }
  Instances facts = Instances(JOB.results);
  facts.at[index].target = kRefersToNothing;
  if (!readable) return;
  for (uint i = 0u; i < kInstanceBytes / 4u; ++i) facts.at[index].instance[i] = loadWord(source + 4u * i);
  uint64_t reference = loadAddress(source + byteOffsetOf(kInstanceReferenceField));
  if (reference == 0u) return;
  if (isDriversOwn(reference)) {
    facts.at[index].target = kRefersToOrdinary;
    return;
  }
  ObjectHeader header = loadHeader(reference, kKindBottomLevel);
  if (header.primitives != 0u) facts.at[index].target = kRefersToClusters;
  facts.at[index].references = header.primitives;
  facts.at[index].buildFlags = header.buildFlags;
}

void copyRecord(uint index) {
  if (index == 0u) storeWord(JOB.results, JOB.count);
  if (index >= JOB.count) return;
  uint64_t source = JOB.resolved[kRecordArray] + index * JOB.recordStride;
  uint64_t copy = element(JOB.results + kCopiesOffset, index, JOB.recordBytes);
  for (uint offset = 0u; offset < JOB.recordBytes; offset += 4u) storeWord(copy + offset, loadWord(source + offset));
}

void surveyCluster(uint index) {
  Lists lists = Lists(perLane(JOB.work));
  uint found = 0u;
  for (uint end = JOB.workCount; end - found > 1u;) {
    uint middle = (found + end) / 2u;
    if (lists.at[middle].first <= index) found = middle; else end = middle;
  }
  uint64_t slot = element(lists.at[found].bottomLevel + kPayloadOffset, index - lists.at[found].first, 8u);
  uint64_t address = canAccess(slot, 8u) ? loadAddress(slot) : uint64_t(0u);
  ObjectHeader header = address != 0u ? loadHeader(address, kKindCluster) : kNoObject;
  Clusters(JOB.results).at[index] =
      ClusterFacts(address, packUint2x32(uvec2(header.hashLow, header.hashHigh)),
                   (header.traits & kShapeIsWhole) != 0u ? header.primitives : 0u, header.geometry, header.traits, 0u);
}

uint geometryOf(uint64_t shape, ObjectHeader header, uint triangle) {
  if (triangle >= header.primitives) return 0u;
  uint64_t indices = shape + shapeBytes(header.primitives, header.vertices, header.truncatedBits);
  uint index = (header.traits & kHasGeometries) != 0u ? loadWord(element(indices, triangle, 4u)) : header.geometry;
  return (index & kGeometryIndexMask) | (loadWord(element(shape, triangle, 4u)) & kGeometryFlagsMask);
}

/// A triangle that no ray should hit becomes a point. Some builders fail on NaN, or on areas that overflow.
void gatherTriangle(uint64_t shape, ObjectHeader header, uint triangle, uint64_t vertices) {
  const uint kLargest = floatBitsToUint(1e18);
  bool usable = triangle < header.primitives;
  uint word = usable ? loadWord(element(shape, triangle, 4u)) : 0u;
  uint size = componentBytes(header.truncatedBits);
  uint components[9];
  [[unroll]] for (uint i = 0u; i < 9u; ++i) {
    uint vertex = cornerOf(word, i / 3u);
    usable = usable && vertex < header.vertices;
    uint64_t place = element(shape + 4u * header.primitives, 3u * vertex + i % 3u, size);
    components[i] = usable ? loadBytes(place, size) << (32u - 8u * size) : 0u;
    usable = usable && (components[i] & 0x7FFFFFFFu) <= kLargest;
  }
  [[unroll]] for (uint i = 0u; i < 9u; ++i) storeWord(vertices + 4u * i, usable ? components[i] : 0u);
}

void followRun(uint index) {
  Run run = Runs(perLane(JOB.work)).at[index / kLanesPerRun];
  ObjectHeader header = loadHeader(run.cluster, kKindCluster);
  uint64_t shape = run.cluster + kPayloadOffset;
  for (uint i = index % kLanesPerRun; i < run.count; i += kLanesPerRun) {
    if (kVariant == kSurveyGeometries) {
      storeWord(element(run.entries, i, 4u), geometryOf(shape, header, run.first + i));
      continue;
    }
    gatherTriangle(shape, header, run.first + i, element(run.vertices, i, 36u));
    storePair(element(run.entries, i, 8u), uvec2(header.clusterId, run.first + i));
    if (i == 0u && run.geometryEntry != 0u) storePair(run.geometryEntry, uvec2(run.firstInPart, run.geometryIndex));
  }
}

void main() {
  table = JOB.table;
  for (uint index = threadIndex(); index < JOB.items; index += threadCount()) {
    if (kVariant == kSurveyInstances) {
      surveyInstance(index);
    } else if (kVariant == kSurveyClusters) {
      surveyCluster(index);
    } else if (kVariant == kCopyRecords) {
      copyRecord(index);
    } else {
      followRun(index);
    }
  }
}
