// Turns one record of the operation kVariant into the object that it asks for. A size of 0 means "skip it".
#include "simulator/shaders/job.glsl"

struct Object {
  ObjectHeader header;
  // The payload is `payloadBytes / 4` values, each read from `sourceSize` bytes.
  uint64_t source;
  uint sourceStride;
  uint sourceSize;
};

Object skipped() { return Object(ObjectHeader(0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u), uint64_t(0u), 0u, 0u); }

uint alignedSize(uint64_t bytes) {
  uint64_t aligned = (bytes + JOB.alignment - 1u) & ~uint64_t(JOB.alignment - 1u);
  return aligned > kNone ? 0u : uint(aligned);
}

ObjectHeader loadHeader(uint64_t address) {
  uvec4 first = loadQuad(address);
  uvec4 second = loadQuad(address + 16u);
  return ObjectHeader(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w);
}

void storeObject(uint64_t address, Object object) {
  ObjectHeader header = object.header;
  uint words[] = {header.magic, header.size, header.clusterId, header.primitives,
                  header.vertices, header.truncatedBits, header.geometryIndex, header.payloadBytes};
  uint64_t payload = address;
  if (kVariant != kGetIndices) {
    [[unroll]] for (uint i = 0u; i < 8u; ++i) storeWord(address + 4u * i, words[i]);
    payload += kPayloadOffset;
  }
  for (uint i = 0u; i < header.payloadBytes / 4u; ++i) {
    storeWord(element(payload, i, 4u), loadBytes(element(object.source, i, object.sourceStride), object.sourceSize));
  }
}

/// The bytes that storeObject() writes.
uint storedBytes(ObjectHeader header) { return (kVariant == kGetIndices ? 0u : kPayloadOffset) + header.payloadBytes; }

Object loadObject(uint64_t address, uint type) {
  if (!canAccess(address, kPayloadOffset)) return skipped();
  ObjectHeader header = loadHeader(address);
  const uint kMostTriangles = 511u;
  bool intact = header.magic == kObjectMagic + type && header.size >= kPayloadOffset &&
                header.payloadBytes <= min(header.size - kPayloadOffset, uint(indexBytes(kMostTriangles)));
  if (!intact || !canAccess(address, kPayloadOffset + header.payloadBytes)) return skipped();
  return Object(header, address + kPayloadOffset, 4u, 4u);
}

bool exceedsInput(ObjectHeader header) {
  return header.primitives > JOB.maxPrimitives || header.vertices > JOB.maxVertices;
}

uint clusterSize(ObjectHeader header) {
  uint bits = max(header.truncatedBits, JOB.minTruncatedBits);
  return alignedSize(clusterBytes(1u, header.primitives, header.vertices, bits, JOB.micromaps != 0u));
}

Object decodeTriangles(uint64_t record) {
  uvec4 head = loadQuad(record);
  Object object = skipped();
  uint triangles = head.z & 511u;
  uint vertices = triangles == 0u ? 0u : head.z >> 9u & 511u;
  object.header = ObjectHeader(kObjectMagic + (kVariant == kBuildCluster ? kCluster : kTemplate), 0u, head.x, triangles,
                               vertices, head.z >> 18u & 63u, head.w & 0xFFFFFFu, 0u);
  if (exceedsInput(object.header)) return skipped();
  if (triangles != 0u) {
    object.sourceSize = head.z >> 24u & 15u;
    if (object.sourceSize != 1u && object.sourceSize != 2u && object.sourceSize != 4u) return skipped();
    object.sourceStride = loadWord(record + 16u) & 0xFFFFu;
    if (object.sourceStride == 0u) object.sourceStride = object.sourceSize;
    object.source = loadAddress(record + 24u);
    if (!isMapped(object.source, (3u * triangles - 1u) * object.sourceStride + object.sourceSize)) return skipped();
    if (kVariant == kBuildCluster && !isMapped(loadAddress(record + 32u), 0u)) return skipped();
  }
  if (kVariant == kBuildCluster) {
    object.header.size = clusterSize(object.header);
  } else {
    object.header.size = alignedSize(templateBytes(1u, triangles));
    object.header.payloadBytes = uint(indexBytes(triangles));
  }
  return object;
}

Object decodeInstantiation(uint64_t record) {
  uvec4 head = loadQuad(record);
  Object object = loadObject(packUint2x32(head.zw), kTemplate);
  uint64_t vertices = loadAddress(record + 16u);
  if (object.header.size == 0u || exceedsInput(object.header)) return skipped();
  if (vertices != 0u && !isMapped(vertices, 0u)) return skipped();
  object.header.magic = kObjectMagic + kCluster;
  object.header.clusterId += head.x;
  object.header.geometryIndex = (object.header.geometryIndex + head.y) & 0xFFFFFFu;
  object.header.payloadBytes = 0u;
  object.header.size = clusterSize(object.header);
  return object;
}

Object decodeBottomLevel(uint64_t record) {
  uvec4 head = loadQuad(record);
  uint64_t bytes = uint64_t(head.x - 1u) * (head.y == 0u ? 8u : head.y) + 8u;
  if (head.x > JOB.maxPrimitives || (head.x != 0u && !isMapped(packUint2x32(head.zw), bytes))) return skipped();
  Object object = skipped();
  object.header.magic = kObjectMagic + kBottomLevel;
  object.header.primitives = head.x;
  object.header.size = alignedSize(bottomLevelBytes(1u, head.x));
  return object;
}

Object decode(uint index) {
  uint64_t record = JOB.resolved[kRecordArray] + index * JOB.recordStride;
  if (kVariant == kMove) return loadObject(loadAddress(record), JOB.movedType);
  if (kVariant == kBuildBottomLevel) return decodeBottomLevel(record);
  if (kVariant == kInstantiate) return decodeInstantiation(record);
  if (kVariant != kGetIndices) return decodeTriangles(record);
  Object object = loadObject(loadAddress(record), kTemplate);
  object.header.size = exceedsInput(object.header) ? 0u : object.header.payloadBytes;
  return object;
}

void storeSize(uint index, uint size) {
  if (JOB.resolved[kSizeArray] != 0u) storeWord(JOB.resolved[kSizeArray] + index * JOB.sizeStride, size);
}

uint64_t stagingBytes() { return JOB.scratchBytes - stagingOffset(JOB.maxCount); }
uint64_t stagingAddress(uint offset) { return JOB.resolved[kScratchData] + stagingOffset(JOB.maxCount) + offset; }
