// Turns one record of the operation kVariant into the object that it asks for. A size of 0 means "skip it".
#include "simulator/objects/job.glsl"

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
  if (kVariant != kOpGetIndices) {
    [[unroll]] for (uint i = 0u; i < 8u; ++i) storeWord(address + 4u * i, words[i]);
    payload += kPayloadOffset;
  }
  for (uint i = 0u; i < header.payloadBytes / 4u; ++i) {
    storeWord(element(payload, i, 4u), loadBytes(element(object.source, i, object.sourceStride), object.sourceSize));
  }
}

/// The bytes that storeObject() writes.
uint storedBytes(ObjectHeader header) { return (kVariant == kOpGetIndices ? 0u : kPayloadOffset) + header.payloadBytes; }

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
  uint triangles = valueOf(head, kTriangleCountField);
  uint vertices = triangles == 0u ? 0u : valueOf(head, kVertexCountField);
  object.header = ObjectHeader(kObjectMagic + (kVariant == kOpCluster ? kKindCluster : kKindTemplate), 0u,
                               valueOf(head, kClusterIdField), triangles, vertices, valueOf(head, kTruncatedBitsField),
                               valueOf(valueOf(head, kBaseGeometryField), kGeometryIndexField), 0u);
  if (exceedsInput(object.header)) return skipped();
  if (triangles != 0u) {
    object.sourceSize = valueOf(head, kIndexTypeField);
    if (object.sourceSize != 1u && object.sourceSize != 2u && object.sourceSize != 4u) return skipped();
    object.sourceStride = valueOf(loadWord(record + byteOffsetOf(kIndexStrideField)), kIndexStrideField);
    if (object.sourceStride == 0u) object.sourceStride = object.sourceSize;
    object.source = loadAddress(record + byteOffsetOf(kIndexBufferField));
    if (!isMapped(object.source, (3u * triangles - 1u) * object.sourceStride + object.sourceSize)) return skipped();
    uint64_t positions = loadAddress(record + byteOffsetOf(kVertexBufferField));
    if (kVariant == kOpCluster && !isMapped(positions, 0u)) return skipped();
  }
  if (kVariant == kOpCluster) {
    object.header.size = clusterSize(object.header);
  } else {
    object.header.size = alignedSize(templateBytes(1u, triangles));
    object.header.payloadBytes = uint(indexBytes(triangles));
  }
  return object;
}

Object decodeInstantiation(uint64_t record) {
  uvec4 head = loadQuad(record);
  Object object = loadObject(addressOf(head, kTemplateAddressField), kKindTemplate);
  uint64_t vertices = loadAddress(record + byteOffsetOf(kVertexStartField));
  if (object.header.size == 0u || exceedsInput(object.header)) return skipped();
  if (vertices != 0u && !isMapped(vertices, 0u)) return skipped();
  object.header.magic = kObjectMagic + kKindCluster;
  object.header.clusterId += valueOf(head, kClusterIdOffsetField);
  object.header.geometryIndex =
      valueOf(object.header.geometryIndex + valueOf(head, kGeometryOffsetField), kGeometryIndexField);
  object.header.payloadBytes = 0u;
  object.header.size = clusterSize(object.header);
  return object;
}

Object decodeBottomLevel(uint64_t record) {
  uvec4 head = loadQuad(record);
  uint count = valueOf(head, kReferenceCountField);
  uint stride = valueOf(head, kReferenceStrideField);
  uint64_t bytes = uint64_t(count - 1u) * (stride == 0u ? 8u : stride) + 8u;
  if (count > JOB.maxPrimitives || (count != 0u && !isMapped(addressOf(head, kReferencesField), bytes))) {
    return skipped();
  }
  Object object = skipped();
  object.header.magic = kObjectMagic + kKindBottomLevel;
  object.header.primitives = count;
  object.header.size = alignedSize(bottomLevelBytes(1u, count));
  return object;
}

Object decode(uint index) {
  uint64_t record = JOB.resolved[kRecordArray] + index * JOB.recordStride;
  if (kVariant == kOpMove) return loadObject(loadAddress(record + byteOffsetOf(kSourceField)), JOB.movedType);
  if (kVariant == kOpBottomLevel) return decodeBottomLevel(record);
  if (kVariant == kOpInstantiate) return decodeInstantiation(record);
  if (kVariant != kOpGetIndices) return decodeTriangles(record);
  Object object = loadObject(loadAddress(record + byteOffsetOf(kSourceField)), kKindTemplate);
  object.header.size = exceedsInput(object.header) ? 0u : object.header.payloadBytes;
  return object;
}

void storeSize(uint index, uint size) {
  if (JOB.resolved[kSizeArray] != 0u) storeWord(JOB.resolved[kSizeArray] + index * JOB.sizeStride, size);
}

uint64_t stagingBytes() { return JOB.scratchBytes - stagingOffset(JOB.maxCount); }
uint64_t stagingAddress(uint offset) { return JOB.resolved[kScratchData] + stagingOffset(JOB.maxCount) + offset; }
