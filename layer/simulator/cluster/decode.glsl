// Turns one record of the operation kVariant into the object that it asks for. A size of 0 means "skip it".
#include "simulator/objects/objects.glsl"

struct Array {
  uint64_t address;
  uint stride;
};

/// For `indexBytes`: the indices are in the words of a shape.
const uint kPackedIndices = 0u;

struct Object {
  ObjectHeader header;
  // Indices, references, or the payload of an object that is copied.
  Array source;
  uint indexBytes;
  // Only the source has been found readable.
  Array vertices;
  VertexFormat format;
  Array geometries;
};

Object skipped() {
  const Array none = Array(uint64_t(0u), 0u);
  return Object(kNoObject, none, 4u, none, JOB.vertexFormat, none);
}

Array arrayOf(uint64_t address, uint stride, uint packedStride) {
  return Array(address, stride != 0u ? stride : packedStride);
}

uint alignedSize(uint64_t bytes) {
  uint64_t aligned = (bytes + JOB.alignment - 1u) & ~uint64_t(JOB.alignment - 1u);
  return aligned > kNone ? 0u : uint(aligned);
}

Object loadObject(uint64_t address, uint type) {
  Object object = skipped();
  object.header = loadHeader(address, type);
  object.source = Array(address + kPayloadOffset, 4u);
  return object;
}

bool exceedsInput(ObjectHeader header) {
  return header.primitives > JOB.maxPrimitives || header.vertices > JOB.maxVertices;
}

void makeCluster(inout Object object) {
  ObjectHeader header = object.header;
  header.magic = kObjectMagic + kKindCluster;
  header.truncatedBits = min(max(header.truncatedBits, JOB.minTruncatedBits), kMantissaBits);
  bool varies = object.geometries.address != 0u && JOB.severalGeometries != 0u;
  header.traits = (header.traits & kHasMicromaps) | (varies ? kHasGeometries : 0u);
  header.payloadBytes = uint(payloadBytesOf(header));
  uint64_t bytes = clusterBytes(1u, header.primitives, header.vertices, header.truncatedBits, JOB.micromaps != 0u);
  header.size = alignedSize(bytes + (varies ? geometryBytes(header.primitives) : 0u));
  object.header = header;
}

Object decodeTriangles(uint64_t record) {
  uvec4 head = loadQuad(record);
  Object object = skipped();
  uint triangles = valueOf(head, kTriangleCountField);
  object.header.clusterId = valueOf(head, kClusterIdField);
  object.header.primitives = triangles;
  object.header.vertices = triangles == 0u ? 0u : valueOf(head, kVertexCountField);
  object.header.truncatedBits = valueOf(head, kTruncatedBitsField);
  object.header.geometry = valueOf(head, kBaseGeometryField);
  if (exceedsInput(object.header)) return skipped();
  if (triangles != 0u) {
    uint size = object.indexBytes = valueOf(head, kIndexTypeField);
    if (size != 1u && size != 2u && size != 4u) return skipped();
    uvec4 strides = loadQuad(record + quadOffsetOf(kIndexStrideField));
    uvec4 buffers = loadQuad(record + quadOffsetOf(kVertexBufferField));
    object.source = arrayOf(addressOf(strides, kIndexBufferField), valueOf(strides, kIndexStrideField), size);
    object.vertices =
        arrayOf(addressOf(buffers, kVertexBufferField), valueOf(strides, kVertexStrideField), object.format.bytes);
    object.geometries = arrayOf(addressOf(buffers, kGeometryBufferField), valueOf(strides, kGeometryStrideField), 4u);
    if (!isMapped(object.source.address, (3u * triangles - 1u) * object.source.stride + size)) return skipped();
    if (kVariant == kOpCluster && !isMapped(object.vertices.address, 0u)) return skipped();
    if (loadAddress(record + byteOffsetOf(kMicromapArrayField)) != 0u) object.header.traits = kHasMicromaps;
  }
  if (kVariant == kOpCluster) {
    makeCluster(object);
    return object;
  }
  object.header.magic = kObjectMagic + kKindTemplate;
  if (object.geometries.address != 0u) object.header.traits |= kHasGeometries;
  if (object.vertices.address != 0u) object.header.traits |= kHasShape;
  object.header.payloadBytes = uint(payloadBytesOf(object.header));
  object.header.size = alignedSize(templateBytes(1u, triangles) + object.header.payloadBytes - indexBytes(triangles));
  return object;
}

Object decodeInstantiation(uint64_t record) {
  uvec4 head = loadQuad(record);
  uvec4 tail = loadQuad(record + quadOffsetOf(kVertexStartField));
  Object object = loadObject(addressOf(head, kTemplateAddressField), kKindTemplate);
  ObjectHeader header = object.header;
  object.vertices =
      arrayOf(addressOf(tail, kVertexStartField), uint(addressOf(tail, kVertexStartStrideField)), object.format.bytes);
  if (header.size == 0u || exceedsInput(header)) return skipped();
  if (object.vertices.address != 0u && !isMapped(object.vertices.address, 0u)) return skipped();

  uint64_t rest = object.source.address + indexBytes(header.primitives);
  if ((header.traits & kHasGeometries) != 0u) {
    object.geometries = Array(rest, 4u);
    rest += geometryBytes(header.primitives);
  }
  if (object.vertices.address == 0u && (~header.traits & (kHasShape | kShapeIsWhole)) == 0u) {
    object.source.address = rest;
    object.indexBytes = kPackedIndices;
    object.vertices = Array(rest + 4u * header.primitives, 12u);
    object.format = VertexFormat(3u, 32u, kFloating, 12u);
  }
  object.header.clusterId += valueOf(head, kClusterIdOffsetField);
  object.header.geometry = addGeometries(header.geometry, valueOf(head, kGeometryOffsetField));
  makeCluster(object);
  return object;
}

Object decodeBottomLevel(uint64_t record) {
  uvec4 head = loadQuad(record);
  uint count = valueOf(head, kReferenceCountField);
  Object object = skipped();
  object.source = arrayOf(addressOf(head, kReferencesField), valueOf(head, kReferenceStrideField), 8u);
  uint64_t bytes = uint64_t(count - 1u) * object.source.stride + 8u;
  if (count > JOB.maxPrimitives || (count != 0u && !isMapped(object.source.address, bytes))) return skipped();
  object.header.magic = kObjectMagic + kKindBottomLevel;
  object.header.primitives = count;
  object.header.buildFlags = JOB.buildFlags;
  object.header.payloadBytes = uint(payloadBytesOf(object.header));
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
  object.header.size = exceedsInput(object.header) ? 0u : uint(indexBytes(object.header.primitives));
  return object;
}

void copyWords(uint64_t destination, Array source, uint sourceBytes, uint count) {
  for (uint i = 0u; i < count; ++i) {
    storeWord(element(destination, i, 4u), loadBytes(element(source.address, i, source.stride), sourceBytes));
  }
}

void copyObject(uint64_t address, Object object) {
  storeHeader(address, object.header);
  copyWords(address + kPayloadOffset, object.source, 4u, object.header.payloadBytes / 4u);
}

void storeSize(uint index, uint size) {
  if (JOB.resolved[kSizeArray] != 0u) storeWord(JOB.resolved[kSizeArray] + index * JOB.sizeStride, size);
}

uint64_t stagingBytes() { return JOB.scratchBytes - stagingOffset(JOB.maxCount); }
uint64_t stagingAddress(uint offset) { return JOB.resolved[kScratchData] + stagingOffset(JOB.maxCount) + offset; }
