#version 460
#extension GL_GOOGLE_include_directive : require
// The records that name a template: instantiations and, in the variant kOpGetIndices, requests for its indices.
#include "validation/device/shaders/records.glsl"
#include "validation/device/shaders/template_facts.glsl"

const bool kInstantiates = kVariant == kOpInstantiate;

/// False unless the address holds a template whose facts the ledger still has.
bool findTemplate(uint64_t address, out LedgerEntry entry) {
  uint invalid = kInstantiates ? kFaultTemplateInvalid : kFaultIndexSourceInvalid;
  RangeMatch memory = inspect(address, kFingerprintBytes, 0u, 0u);
  if (!judgeRange(memory, kTemplateAddress, 0u, 0u, address, kFingerprintBytes, invalid, invalid)) return false;
  Occupant found = examine(address, memory, kKindTemplate, CONTEXT.templateAlignment, true);
  entry = found.entry;
  if (!isIntact(found, kKindTemplate)) {
    blameOccupant(found, kTemplateAddress, 0u, address,
                  kInstantiates ? kFaultNotTemplate : kFaultIndexSourceNotTemplate,
                  kInstantiates ? kFaultObjectMissing : kFaultIndexSourceMissing);
    return false;
  }
  bool known = hasFacts(kTemplateRing, entry);
  if (!known) noteGap(kGapHistory);
  return known;
}

void judgeGeometryOffset(TemplateFacts facts, int offset) {
  int least = int(facts.leastGeometry) + offset;
  int greatest = int(facts.greatestGeometry) + offset;
  // A negative index wraps to a large one, which is a fault only where that one would be.
  uint wrapped = uint(least) & 0xFFFFFFu;
  bool underflows = least < 0 && wrapped > min(CONTEXT.maxGeometryIndex, operation.maxGeometryIndex);
  if (underflows || greatest > int(CONTEXT.maxGeometryIndex)) {
    blame(kFaultOffsetGeometryLimit, uint(underflows ? least : greatest), CONTEXT.maxGeometryIndex, uint(offset), 0u);
  } else if (greatest > 0 && uint(greatest) > operation.maxGeometryIndex) {
    blame(kFaultDeclaredGeometry, uint(greatest), operation.maxGeometryIndex);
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
void judgeBounds(uint position, TemplateFacts facts, uint64_t vertices, uint stride) {
  vec4 first = uintBitsToFloat(factsQuad(position, kFactsQuads).value);
  vec3 low = first.xyz;
  vec3 high = vec3(first.w, uintBitsToFloat(factsQuad(position, kFactsQuads + 1u).value.xy));
  // Devices may round a normalised value differently from the program that computed the box.
  float slack = operation.componentType == kComponentSnorm16 ? 1e-6 : 0.0;
  uint culprit = kNone;
  vec3 outside;
  for (uint i = 0u; i < min(facts.traits >> kWindowsShift, 512u) && culprit == kNone; ++i) {
    uvec2 window = Pair(windowAddress(position, i)).value;
    for (uint mask = window.y; mask != 0u; mask &= mask - 1u) {
      // Clamped because another queue may be overwriting the ring, and only this much was proved readable.
      uint index = min(window.x + findLSB(mask), facts.greatestIndex);
      vec3 vertex = loadPosition(element(vertices, index, stride));
      if (culprit == kNone && (any(lessThan(vertex, low - slack)) || any(greaterThan(vertex, high + slack)))) {
        culprit = index;
        outside = vertex;
      }
    }
  }
  if (culprit == kNone || !isInRing(kTemplateRing, position)) return;
  vec3 nearest = clamp(outside, low, max(low, high));
  uint axis = outside.x < low.x - slack || outside.x > high.x + slack   ? 0u
              : outside.y < low.y - slack || outside.y > high.y + slack ? 1u
                                                                        : 2u;
  blame(kFaultOutsideBounds, culprit, axis, floatBitsToUint(outside[axis]), floatBitsToUint(nearest[axis]));
}

void judgeVertices(bool known, LedgerEntry entry, TemplateFacts facts) {
  uvec4 tail = loadQuad(currentRecordAddress + 16u);
  uint64_t vertices = packUint2x32(tail.xy);
  uint stride = tail.z;
  bool sameFormat = facts.vertexFormat == operation.vertexFormat;
  if (vertices == 0u) {
    if (known && (facts.traits & kHasVertices) == 0u && operation.mode != kModeSizes) {
      blame(kFaultNoVertices, entry.build, 0u);
    }
    return;
  }
  if (known && !sameFormat) blame(kFaultFormatChanged, operation.vertexFormat, facts.vertexFormat, entry.build, 0u);

  // The specification doesn't say what a stride of 0 means here, so only the first vertex is taken to be read.
  bool measurable = known && sameFormat && (facts.traits & kHasIndices) != 0u && operation.vertexBytes != 0u;
  uint64_t last = measurable ? uint64_t(facts.greatestIndex) * stride : 0u;
  uint64_t bytes = measurable ? last + operation.vertexBytes : 0u;
  RangeMatch memory = inspect(vertices, bytes, last, 0u);
  bool good = judgeRange(memory, kVertexStart, facts.greatestIndex, 0u, vertices, bytes, kFaultStartAddressInvalid,
                         kFaultVerticesRoom);
  if (!good || !measurable || facts.traits >> kWindowsShift == 0u || operation.mode == kModeSizes) return;
  bool decodable = operation.componentType != kComponentOther && stride != 0u &&
                   isAligned(vertices | stride, operation.componentBytes);
  if (decodable && ((memory.flags & kRangeSparse) == 0u || inspect(vertices, bytes, 0u, 0u).fit == kFitGood)) {
    judgeBounds(entry.facts, facts, vertices, stride);
  } else {
    noteGap(kGapBounds);
  }
}

/// Returns the template's triangles and vertices.
uvec2 judgeRecord(uint index, uint count) {
  enterRecord(index);
  uvec4 head =
      kInstantiates ? loadQuad(currentRecordAddress) : uvec4(0u, 0u, unpackUint2x32(loadAddress(currentRecordAddress)));
  LedgerEntry entry;
  TemplateFacts facts = TemplateFacts(0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u);
  bool known = findTemplate(packUint2x32(head.zw), entry);
  if (known) facts = loadFacts(entry.facts);
  if (known && kInstantiates) currentClusterId = facts.clusterId + head.x;
  if (facts.triangles > operation.maxPrimitives) {
    blame(kFaultTemplateTriangles, facts.triangles, operation.maxPrimitives);
  }
  if (kInstantiates) {
    if (facts.vertices > operation.maxVertices) blame(kFaultTemplateVertices, facts.vertices, operation.maxVertices);
    if (head.y >> 24u != 0u) blame(kFaultInstantiateReserved, head.y >> 24u, 0u);
    if (known) judgeGeometryOffset(facts, bitfieldExtract(int(head.y), 0, 24));
    judgeVertices(known, entry, facts);
  }
  judgeDestination(index, count, 1u);
  return uvec2(facts.triangles, kInstantiates ? facts.vertices : 0u);
}

void main() {
  uint count = startPass();
  uvec2 totals = uvec2(0u);
  for (uint index = threadIndex(); index < count; index += min(threadCount(), count - index)) {
    clearOwnOutputs(index);
    noteOrder(index);
    if (hasRecords()) totals += judgeRecord(index, count);
  }
  if (totals.x != 0u) {
    addToTotal(kPrimitiveTotal, totals.x);
    addToTotal(kVertexTotal, totals.y);
  }
  if (!isLastGroup(kBeforeBuild)) return;
  if (judgesTotals()) judgeTriangleTotals();
  finishChecks();
}
