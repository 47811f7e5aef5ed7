#version 460
#extension GL_GOOGLE_include_directive : require
// The records that name a template: instantiations and, in the variant kOpGetIndices, requests for its indices.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/features/cluster/shaders/template_facts.glsl"

const bool kInstantiates = kVariant == kOpInstantiate;

/// False unless the address holds a template whose facts the ledger has.
bool findTemplate(uint64_t address, out Entry entry) {
  Occupant found = examine(address, kKindTemplate, CONTEXT.templateAlignment);
  entry = found.entry;
  if (!isIntact(found, kKindTemplate)) {
    blameOccupant(found, kTemplateAddress, 0u, address, kInstantiates ? kFaultTemplateInvalid : kFaultIndexSourceInvalid,
                  kInstantiates ? kFaultNotTemplate : kFaultIndexSourceNotTemplate,
                  kInstantiates ? kFaultObjectMissing : kFaultIndexSourceMissing);
    return false;
  }
  judgeObjectRead(found, kTemplateAddress, 0u);
  if (marksReads()) markRead(found);
  if (kInstantiates && isStaged(currentRecord)) stagedAt(currentRecord).value.traits = traitsOf(entry);
  if (scaleOf(entry) == 0u) noteGap(kGapHistory);
  return scaleOf(entry) != 0u;
}

void judgeGeometryOffset(TemplateFacts facts, uint build, int offset) {
  int least = int(facts.geometries.x) + offset;
  int greatest = int(facts.geometries.y) + offset;
  // A negative index wraps to a large one, which is a fault only where that one would be.
  uint wrapped = valueOf(uint(least), kGeometryIndexField);
  bool underflows = least < 0 && wrapped > min(CONTEXT.maxGeometryIndex, operation.maxGeometryIndex);
  if (underflows || greatest > int(CONTEXT.maxGeometryIndex)) {
    blame(kFaultOffsetGeometryLimit, uint(underflows ? least : greatest), CONTEXT.maxGeometryIndex, uint(offset), 0u);
  } else if (greatest > 0 && uint(greatest) > operation.maxGeometryIndex) {
    blame(kFaultDeclaredGeometry, uint(greatest), operation.maxGeometryIndex);
  } else if (offset > 0 && uint(greatest) > facts.maxGeometryIndex) {
    blame(kFaultTemplateGeometry, uint(greatest), facts.maxGeometryIndex, build, uint(offset));
  }
}

/// Components that the format lacks are 0.
vec3 loadPosition(uint64_t address) {
  bool hasZ = operation.vertexBytes >= 3u * operation.componentBytes;
  if (operation.componentType == kComponentFloat) {
    return uintBitsToFloat(uvec3(loadWord(address), loadWord(address + 4u), hasZ ? loadWord(address + 8u) : 0u));
  }
  uvec2 words = uvec2(loadBytes(address, 4u), hasZ ? loadBytes(address + 4u, 2u) : 0u);
  if (operation.componentType == kComponentHalf) return vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
  return vec3(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y).x);
}

/// Only vertices that the template's indices refer to: the others may hold anything.
void judgeBounds(uint64_t address, Entry entry, TemplateFacts facts, uint64_t vertices, uint stride) {
  vec3 low;
  vec3 high;
  // Devices may round a normalised value differently from the program that computed the box.
  float slack = operation.componentType == kComponentSnorm16 ? 1e-6 : 0.0;
  uint culprit = kNone;
  vec3 outside;
  [[dont_unroll]] for (uint unit = kBoxUnit; unit < firstIndexUnit(entry, facts) && culprit == kNone; ++unit) {
    uvec2 window = loadUnit(address, scaleOf(entry), unit);
    vec2 corner = uintBitsToFloat(window);
    if (unit == kBoxUnit) low.xy = corner;
    if (unit == kBoxUnit + 1u) {
      low.z = corner.x;
      high.x = corner.y;
    }
    if (unit == kBoxUnit + 2u) high.yz = corner;
    for (uint mask = unit >= kFirstWindowUnit ? window.y : 0u; mask != 0u; mask &= mask - 1u) {
      // Clamped because another queue may be overwriting the template, and only this much was proved readable.
      uint index = min(window.x + findLSB(mask), facts.indices.y);
      vec3 vertex = loadPosition(element(vertices, index, stride));
      if (culprit == kNone && (any(lessThan(vertex, low - slack)) || any(greaterThan(vertex, high + slack)))) {
        culprit = index;
        outside = vertex;
      }
    }
  }
  if (culprit == kNone) return;
  vec3 nearest = clamp(outside, low, max(low, high));
  uint axis = outside.x < low.x - slack || outside.x > high.x + slack   ? 0u
              : outside.y < low.y - slack || outside.y > high.y + slack ? 1u
                                                                        : 2u;
  blame(kFaultOutsideBounds, culprit, axis, floatBitsToUint(outside[axis]), floatBitsToUint(nearest[axis]));
}

void judgeVertices(bool known, uint64_t address, Entry entry, TemplateFacts facts) {
  uvec4 tail = quadWith(kVertexStartField);
  uint64_t vertices = addressOf(tail, kVertexStartField);
  uint stride = uint(addressOf(tail, kVertexStartStrideField));
  // Direct3D says of the same hardware that 0 means packed.
  if (stride == 0u) stride = operation.packedVertexBytes;
  bool sameFormat = facts.vertexFormat == operation.vertexFormat;
  if (vertices == 0u) {
    if (known && operation.mode != kModeSizes) {
      blame((facts.traits & kHasVertices) != 0u ? kFaultOnlyHintVertices : kFaultNoVertices, buildOf(entry), 0u);
    }
    return;
  }
  if (known && !sameFormat) blame(kFaultFormatChanged, operation.vertexFormat, facts.vertexFormat, buildOf(entry), 0u);

  bool measurable = known && sameFormat && (facts.traits & kHasIndices) != 0u && operation.vertexBytes != 0u;
  uint64_t last = measurable ? uint64_t(facts.indices.y) * stride : 0u;
  uint64_t bytes = measurable ? last + operation.vertexBytes : 0u;
  RangeMatch memory = inspect(vertices, bytes, last, 0u);
  bool good = judgeRange(asArray(memory, stride, operation.vertexBytes), kVertexStart, facts.indices.y, 0u, vertices, bytes,
                         kFaultStartAddressInvalid, kFaultVerticesRoom);
  if (!good || !measurable || operation.mode == kModeSizes) return;
  judgeInputAlignment(kVertexStart, vertices, stride, operation.componentBytes);
  if (stride < operation.vertexBytes) blame(kFaultStartStrideShort, stride, operation.vertexBytes);
  uint64_t first = uint64_t(min(facts.indices.x, facts.indices.y)) * stride;
  judgeInput(kVerticesUsed, vertices + first, bytes - first, stride, operation.vertexBytes, memory);
  if ((facts.traits & kHasBox) == 0u) return;
  bool decodable = firstIndexUnit(entry, facts) > kFirstWindowUnit && operation.componentType != kComponentOther &&
                   isAligned(vertices | stride, operation.componentBytes);
  if (decodable && ((memory.flags & kRangeSparse) == 0u || inspect(vertices, bytes, 0u, 0u).fit == kFitGood)) {
    judgeBounds(address, entry, facts, vertices, stride);
  } else {
    noteGap(kGapBounds);
  }
}

/// Returns the template's triangles and vertices.
uvec2 judgeRecord(uint index, uint count) {
  uvec4 head = kInstantiates ? quadWith(kTemplateAddressField) : uvec4(0u);
  uint64_t address = kInstantiates ? addressOf(head, kTemplateAddressField)
                                   : loadAddress(currentRecordAddress + byteOffsetOf(kSourceField));
  Entry entry;
  TemplateFacts facts = emptyFacts(0u);
  bool known = findTemplate(address, entry);
  if (known) facts = loadFacts(address, scaleOf(entry));
  if (known && kInstantiates) {
    currentClusterId = facts.clusterId + valueOf(head, kClusterIdOffsetField);
    if (currentClusterId == kNone && facts.clusterId != kNone) {
      blame(kFaultInstantiatedId, valueOf(head, kClusterIdOffsetField), facts.clusterId);
    }
  }
  // An empty template needs nothing of the record.
  known = known && facts.triangles != 0u;
  if (facts.triangles > operation.maxPrimitives) {
    blame(kFaultTemplateTriangles, facts.triangles, operation.maxPrimitives);
  }
  if (kInstantiates) {
    if (facts.vertices > operation.maxVertices) blame(kFaultTemplateVertices, facts.vertices, operation.maxVertices);
    uint reserved = valueOf(head, kInstantiateReservedField);
    if (reserved != 0u) blame(kFaultInstantiateReserved, reserved, 0u);
    if (known) judgeGeometryOffset(facts, buildOf(entry), signedValueOf(head, kGeometryOffsetField));
    judgeVertices(known, address, entry, facts);
  }
  judgeDestination(index, count, 1u, false);
  return uvec2(facts.triangles, kInstantiates ? facts.vertices : 0u);
}

void main() {
  uint count = startRecords();
  uvec2 totals = uvec2(0u);
  for (Turns turns = turnsOf(count); turns.left != 0u; turns = nextTurn(turns)) {
    if (prepareRecord(turns.job)) totals += judgeRecord(turns.job, count);
  }
  if (totals.x != 0u) {
    addToTotal(kPrimitiveTotal, totals.x);
    addToTotal(kVertexTotal, totals.y);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  if (judgesTotals()) judgeTriangleTotals();
  finishChecks();
}
