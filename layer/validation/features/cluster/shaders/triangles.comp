#version 460
#extension GL_GOOGLE_include_directive : require
// The records of cluster builds and, in the variant kOpTemplate, of template builds.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/features/cluster/shaders/lists.glsl"
#include "validation/features/cluster/shaders/template_facts.glsl"

const uint kDefinedClusterFlags = 1u;
const uint kAllowsDisabling = 1u;
const uint kBoxBytes = 24u;
const uint kMicromapArrayAlignment = 128u;

struct Triangles {
  uint count;
  uint vertices;
  uint baseGeometry;
  uint baseFlags;
  List indices;  // `size` is 0 if the index type is invalid.
  List geometries;
  List micromapIndices;
  uint64_t vertexBuffer;
  uint vertexStride;
  uint64_t micromapArray;
  uint64_t box;
};

bool isIndexType(uint type) { return type == 1u || type == 2u || type == 4u; }
uint orIfZero(uint value, uint otherwise) { return value != 0u ? value : otherwise; }

/// Decodes a record, and judges everything that needs no other memory.
Triangles judgeFields(uvec4 head, uvec4 strides, uvec4 buffers, uvec4 micromaps) {
  uint truncatedBits = valueOf(head, kTruncatedBitsField);
  uint indexType = valueOf(head, kIndexTypeField);
  uint micromapType = valueOf(head, kMicromapIndexTypeField);
  uint flags = valueOf(head, kClusterFlagsField);
  uint reserved = valueOf(valueOf(head, kBaseGeometryField), kGeometryReservedField);
  Triangles record;
  record.count = valueOf(head, kTriangleCountField);
  record.vertices = valueOf(head, kVertexCountField);
  record.baseGeometry = valueOf(valueOf(head, kBaseGeometryField), kGeometryIndexField);
  record.baseFlags = valueOf(valueOf(head, kBaseGeometryField), kGeometryFlagsField);
  record.indices = List(addressOf(strides, kIndexBufferField), 3u * record.count,
                        orIfZero(valueOf(strides, kIndexStrideField), indexType), indexType);
  record.geometries = List(addressOf(buffers, kGeometryBufferField), record.count,
                           orIfZero(valueOf(strides, kGeometryStrideField), 4u), 4u);
  record.micromapIndices = List(addressOf(micromaps, kMicromapIndexBufferField), record.count,
                                orIfZero(valueOf(strides, kMicromapIndexStrideField), micromapType), micromapType);
  record.vertexBuffer = addressOf(buffers, kVertexBufferField);
  record.vertexStride = valueOf(strides, kVertexStrideField);
  record.micromapArray = addressOf(micromaps, kMicromapArrayField);
  record.box =
      kVariant == kOpTemplate ? loadAddress(currentRecordAddress + byteOffsetOf(kBoundsLimitField)) : uint64_t(0u);

  // The faults are gathered as bits, so that the code to report one is there once and not a dozen times.
  bool indexTypeValid = isIndexType(indexType);
  bool hasVertexStride = operation.vertexBytes != 0u && (kVariant == kOpCluster || record.vertexBuffer != 0u);
  uint broken = uint(currentClusterId == kNone) | uint((flags & ~kDefinedClusterFlags) != 0u) << 1u |
                uint(!indexTypeValid) << 2u |
                uint(record.micromapIndices.address != 0u && !isIndexType(micromapType)) << 3u |
                uint(truncatedBits < operation.minTruncatedBits || truncatedBits > 32u) << 4u |
                uint(indexTypeValid && !isAligned(record.indices.stride, indexType)) << 5u |
                uint(hasVertexStride && !isAligned(record.vertexStride, operation.componentBytes)) << 6u |
                uint(reserved != 0u) << 7u |
                uint(record.micromapArray != 0u && !hasTrait(kMicromapsAllowed)) << 8u |
                uint(record.count > min(CONTEXT.maxTriangles, operation.maxPrimitives)) << 9u |
                uint(record.vertices > min(CONTEXT.maxVertices, operation.maxVertices)) << 10u |
                uint(hasVertexStride && record.vertexStride != 0u && record.vertexStride < operation.vertexBytes &&
                     isAligned(record.vertexStride, operation.componentBytes)) << 11u |
                uint(record.micromapIndices.address != 0u && record.micromapArray == 0u && !hasTrait(kMicromapsAllowed)) << 12u;
  // Tested outside the loop, since llvmpipe runs a loop's body once even if no lane enters it.
  if (broken != 0u) do {
    uvec3 found;  // The fault, the value and the limit.
    switch (findLSB(broken)) {
      case 0: found = uvec3(kFaultClusterId, 0u, 0u); break;
      case 1: found = uvec3(kFaultClusterFlags, flags, kDefinedClusterFlags); break;
      case 2: found = uvec3(kFaultIndexType, indexType, 0u); break;
      case 3: found = uvec3(kFaultMicromapIndexType, micromapType, 0u); break;
      case 4: found = uvec3(kFaultTruncation, truncatedBits, operation.minTruncatedBits); break;
      case 5: found = uvec3(kFaultIndexStride, record.indices.stride, indexType); break;
      case 6: found = uvec3(kFaultVertexStride, record.vertexStride, operation.componentBytes); break;
      case 7: found = uvec3(kFaultBaseReserved, reserved, 0u); break;
      case 8: found = uvec3(kFaultMicromapFlag, 0u, 0u); break;
      case 11: found = uvec3(kFaultVertexStrideShort, record.vertexStride, operation.vertexBytes); break;
      case 12: found = uvec3(kFaultMicromapIndicesFlag, 0u, 0u); break;
      case 9:
        found = record.count > CONTEXT.maxTriangles
                    ? uvec3(kFaultTriangleLimit, record.count, CONTEXT.maxTriangles)
                    : uvec3(kFaultDeclaredTriangles, record.count, operation.maxPrimitives);
        break;
      default:
        found = record.vertices > CONTEXT.maxVertices
                    ? uvec3(kFaultVertexLimit, record.vertices, CONTEXT.maxVertices)
                    : uvec3(kFaultDeclaredVertices, record.vertices, operation.maxVertices);
    }
    blame(found.x, found.y, found.z);
  } while ((broken &= broken - 1u) != 0u);
  if ((record.micromapArray | record.micromapIndices.address) != 0u && hasTrait(kMicromapsAllowed) && isStaged(currentRecord)) {
    stagedAt(currentRecord).value.traits |= (flags & kAllowsDisabling) != 0u ? kHasMicromaps : kHasMicromaps | kKeepsMicromaps;
  }
  if (!indexTypeValid || !isAligned(record.indices.stride, indexType)) record.indices.size = 0u;
  if (!isIndexType(micromapType)) record.micromapIndices.size = 0u;
  return record;
}

uint extentOf(List list) { return list.size != 0u ? (list.count - 1u) * list.stride + list.size : 0u; }

// An array that a record names. Its elements are `size` bytes, and it has no `bytes` if they cannot be worked out.
struct Input {
  uint64_t address;
  uint64_t bytes;
  uint64_t firstUsed;
  uint stride;
  uint size;
  uint alignment;
  uvec2 faults;  // For no memory, and for too little.
};

Input inputOf(List list, uint alignment, uvec2 faults) {
  return Input(list.address, uint64_t(extentOf(list)), 0ul, list.stride, list.size, alignment, faults);
}

Input listInput(Triangles record, uint subject) {
  if (subject == kIndexBuffer) return inputOf(record.indices, record.indices.size, uvec2(kFaultIndicesInvalid, kFaultIndicesRoom));
  if (subject == kGeometryBuffer) return inputOf(record.geometries, 4u, uvec2(kFaultGeometriesInvalid, kFaultGeometriesRoom));
  if (subject == kBoundsLimit) return inputOf(List(record.box, 1u, 0u, kBoxBytes), 1u, uvec2(kFaultBoundsInvalid));
  if (subject == kMicromapArray) {
    return inputOf(List(record.micromapArray, 1u, 0u, 1u), kMicromapArrayAlignment, uvec2(kFaultMicromapInvalid));
  }
  return inputOf(record.micromapIndices, record.micromapIndices.size, uvec2(kFaultMicromapIndicesInvalid, kFaultMicromapIndicesRoom));
}

Input vertexInput(Triangles record, bool hasIndices, uvec2 indexBounds) {
  bool measurable = hasIndices && operation.vertexBytes != 0u;
  uint stride = measurable ? orIfZero(record.vertexStride, operation.packedVertexBytes) : 0u;
  // The stride has a rule of its own.
  uint alignment = measurable && isAligned(stride, operation.componentBytes) ? operation.componentBytes : 1u;
  return Input(record.vertexBuffer, measurable ? uint64_t(indexBounds.y) * stride + operation.vertexBytes : 0ul,
               uint64_t(indexBounds.x) * stride, stride, operation.vertexBytes, alignment,
               uvec2(kFaultVerticesInvalid, kFaultVerticesRoom));
}

// From this thread's earlier records. See quietFrom().
Stretch quietIndices = kNowhere;
Stretch quietVertices = kNowhere;

/// Returns whether it can be read.
bool judgeArray(Input array, uint subject, uint lastIndex) {
  bool isVertices = subject == kVertexBuffer;
  if (array.bytes != 0u && isAligned(array.address | array.stride, array.alignment) && !isSampled() &&
      holds(isVertices ? quietVertices : quietIndices, array.address, array.bytes)) {
    return true;
  }
  uint64_t untouched = isVertices && array.bytes != 0u ? array.bytes - array.size : 0ul;
  RangeMatch memory = inspect(array.address, array.bytes, untouched, 0u);
  bool good = judgeRange(asArray(memory, array.stride, array.size), subject, lastIndex, 0u, array.address, array.bytes,
                         array.faults.x, array.faults.y);
  if (!good || array.bytes == 0u) return false;
  judgeInputAlignment(subject, array.address, array.stride, array.alignment);
  judgeInput(isVertices ? kVerticesUsed : subject, array.address + array.firstUsed, array.bytes - array.firstUsed, array.stride,
             array.size, memory);
  if (RESOLVED.count > threadCount() && (isVertices || subject == kIndexBuffer)) {
    Stretch quiet = quietFrom(array.address, memory);
    if (isVertices) quietVertices = quiet; else quietIndices = quiet;
  }
  return true;
}

/// Returns a bit for each subject that can be read. Indices may be mesh-global, so only they give the vertices' extent.
uint judgeArrays(Triangles record, out uvec2 indexBounds) {
  uint pending = 1u << kIndexBuffer | uint(record.geometries.address != 0u) << kGeometryBuffer |
                 uint(record.micromapArray != 0u) << kMicromapArray |
                 uint(record.micromapIndices.address != 0u) << kMicromapIndexBuffer |
                 uint(record.box != 0u) << kBoundsLimit;
  uint readable = 0u;
  indexBounds = uvec2(0u);
  // The lists and then the vertices, in one loop because drivers inline every call of judgeArray().
  bool listsDone = false;
  [[dont_unroll]] do {
    bool hasIndices = (readable >> kIndexBuffer & 1u) != 0u;
    if (listsDone && hasIndices) indexBounds = boundsOf(record.indices);
    if (listsDone && kVariant == kOpTemplate && record.vertexBuffer == 0u) break;
    [[dont_unroll]] do {
      uint subject = listsDone ? kVertexBuffer : findLSB(pending);
      Input array = listsDone ? vertexInput(record, hasIndices, indexBounds) : listInput(record, subject);
      if (judgeArray(array, subject, indexBounds.y)) readable |= 1u << subject;
    } while ((pending &= pending - 1u) != 0u);
  } while (listsDone = !listsDone);
  if (kVariant == kOpTemplate && !isAligned(record.box, CONTEXT.boundsAlignment)) {
    blame(kFaultBoundsAlignment, kBoundsLimit, record.box, CONTEXT.boundsAlignment, 0u);
    readable &= ~(1u << kBoundsLimit);
  }
  return readable;
}

/// Returns the least and the greatest geometry index.
uvec2 judgeGeometries(Triangles record, bool readable) {
  uvec2 bounds = uvec2(readable ? kNone : 0u, 0u);
  uvec2 reserved = uvec2(0u);
  uint flagSets = 0u;
  if (readable) for (uint i = 0u; i < record.count; ++i) {
    uint value = valueAt(record.geometries, i);
    uint geometry = valueOf(value, kGeometryIndexField);
    bounds = uvec2(min(bounds.x, geometry), max(bounds.y, geometry));
    flagSets |= 1u << (valueOf(value, kGeometryFlagsField) | record.baseFlags);
    if (reserved.x == 0u) reserved = uvec2(valueOf(value, kGeometryReservedField), i);
  }
  if (reserved.x != 0u) blame(kFaultTriangleReserved, reserved.x, reserved.y);
  uint allowed = max(operation.maxGeometries, 1u);
  if ((bounds.y - bounds.x + 1u) * bitCount(flagSets) > allowed && record.count > allowed) {
    queueDistinctCount(record.geometries, allowed, kOfGeometries | record.baseFlags);
  }
  bounds += record.baseGeometry;
  judgeCount(bounds.y, CONTEXT.maxGeometryIndex, kFaultGeometryLimit, operation.maxGeometryIndex,
             kFaultDeclaredGeometry);
  return bounds;
}

/// Returns how many windows it wrote, or 0 if `most` is too few.
uint saveWindows(uint position, List indices, uint least, uint most) {
  uint windows = 0u;
  for (uint first = least; first != kNone; ++windows) {
    if (windows == most) return 0u;
    uint mask = 0u;
    uint next = kNone;
    for (uint i = 0u; i < indices.count; ++i) {
      uint index = valueAt(indices, i);
      if (index >= first && index - first < 32u) mask |= 1u << (index - first);
      if (index >= first && index - first >= 32u) next = min(next, index);
    }
    storePair(stagedUnit(position + kFirstWindowUnit + windows), uvec2(first, mask));
    first = next;
  }
  return windows;
}

/// Returns whether vertices can be held to it.
bool saveBox(uint position, uint64_t box) {
  uvec2 words[3];
  for (uint i = 0u; i < 3u; ++i) {
    words[i] = unpackUint2x32(loadAddress(box + 8u * i));
    storePair(stagedUnit(position + kBoxUnit + i), words[i]);
  }
  uvec3 low = uvec3(words[0], words[1].x);
  uvec3 high = uvec3(words[1].y, words[2]);
  const uint kInfinity = 0x7F800000u;
  uvec3 largest = max(low & kNone >> 1u, high & kNone >> 1u);
  uvec3 useless = uvec3(greaterThan(largest, uvec3(kInfinity))) | uvec3(greaterThan(uintBitsToFloat(low), uintBitsToFloat(high)));
  uvec3 broken = useless | uvec3(equal(largest, uvec3(kInfinity)));
  uint axis = broken.x != 0u ? 0u : broken.y != 0u ? 1u : 2u;
  if (broken[axis] != 0u) blame(kFaultBoundsNotABox, axis, low[axis], high[axis], 0u);
  return useless == uvec3(0u);
}

void saveTemplate(uint index, Triangles record, uint readable, uvec2 indexBounds, uvec2 geometryBounds) {
  bool hasIndices = (readable >> kIndexBuffer & 1u) != 0u;
  bool hasBox = hasIndices && (readable >> kBoundsLimit & 1u) != 0u;
  uint most = hasBox ? min((indexBounds.y - indexBounds.x) / 32u + 1u, record.vertices) : 0u;
  uint listed = hasIndices && hasTrait(kKeepsIndices) ? indexUnitsOf(record.count) : 0u;
  uint units = hasBox ? kFirstWindowUnit + most : kBoxUnit;
  uint position = stageFacts(index, units + listed);
  if (position == kNone) return;
  hasBox = hasBox && saveBox(position, record.box);
  units = hasBox ? kFirstWindowUnit + saveWindows(position, record.indices, indexBounds.x, most) : kBoxUnit;
  [[dont_unroll]] for (uint i = 0u; i < record.indices.count && listed != 0u; ++i) {
    storeWord(stagedUnit(position + units) + 4u * i, valueAt(record.indices, i));
  }
  stagedAt(index).value.units = units + listed;
  uint traits = (record.vertexBuffer != 0u ? kHasVertices : 0u) | (hasIndices ? kHasIndices : 0u) | (hasBox ? kHasBox : 0u) |
                (listed != 0u ? kListsIndices : 0u);
  storeFacts(position, TemplateFacts(currentClusterId, record.count, record.vertices, operation.vertexFormat, traits,
                                     min(operation.maxGeometryIndex, kNone >> 8u), geometryBounds, indexBounds));
}

/// Returns the record's triangles and vertices.
uvec2 judgeRecord(uint index) {
  uvec4 head = quadWith(kClusterIdField);
  uvec4 strides = quadWith(kIndexBufferField);
  uvec4 buffers = quadWith(kVertexBufferField);
  uvec4 micromaps = quadWith(kMicromapArrayField);
  currentClusterId = valueOf(head, kClusterIdField);
  // No triangles means an empty object, and the rest of the record may be anything.
  if (valueOf(head, kTriangleCountField) == 0u) {
    uint position = kVariant == kOpTemplate ? stageFacts(index, kBoxUnit) : kNone;
    if (position != kNone) storeFacts(position, emptyFacts(currentClusterId));
    return uvec2(0u);
  }
  Triangles record = judgeFields(head, strides, buffers, micromaps);
  uvec2 indexBounds;
  uint readable = judgeArrays(record, indexBounds);
  uvec2 geometryBounds = judgeGeometries(record, (readable >> kGeometryBuffer & 1u) != 0u);
  // `vertexCount` bounds how many indices there are, not their values.
  if ((readable >> kIndexBuffer & 1u) != 0u && indexBounds.y - indexBounds.x >= record.vertices) {
    queueDistinctCount(record.indices, record.vertices, 0u);
  }
  if (kVariant == kOpTemplate) saveTemplate(index, record, readable, indexBounds, geometryBounds);
  return uvec2(record.count, record.vertices);
}

void main() {
  if (laneIndex() == 0u) queuedCount = 0u;
  uint count = startRecords();
  uvec2 totals = uvec2(0u);
  uvec2 share = groupShareOf(count);
  for (uint first = share.x; first < share.y; first += min(kGroupSize, share.y - first)) {
    uint index = first + laneIndex();
    if (laneIndex() < count - first && prepareRecord(index)) {
      uvec2 sizes = judgeRecord(index);
      judgeDestination(index, count, 1u, sizes.x == 0u);
      totals += sizes;
    }
    judgeQueuedLists();
  }
  if (totals.x != 0u) {
    addToTotal(kPrimitiveTotal, totals.x);
    addToTotal(kVertexTotal, totals.y);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  if (judgesTotals()) judgeTriangleTotals();
  finishChecks();
}
