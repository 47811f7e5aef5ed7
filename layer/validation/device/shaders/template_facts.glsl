// What the ledger keeps about a template, in its ring: two units of TemplateFacts; then, if it has bounds, two units
// for the box and the vertices that its indices refer to, as (first index, 32-bit mask) windows, two to a unit.

struct TemplateFacts {
  uint serial;
  uint clusterId;
  uint triangles;
  uint vertices;
  uint vertexFormat;
  uint leastGeometry;
  uint greatestGeometry;
  uint greatestIndex;
  uint traits;  // With the number of windows above them.
};

const uint kHasVertices = 1u;
const uint kHasIndices = 2u;
const uint kWindowsShift = 2u;
const uint kFactsQuads = 2u;
const uint kBoxQuads = 2u;

uint64_t windowAddress(uint position, uint window) {
  return ringAddress(kTemplateRing, position + kFactsQuads + kBoxQuads + window / 2u) + 8u * (window % 2u);
}

Quad factsQuad(uint position, uint index) { return Quad(ringAddress(kTemplateRing, position + index)); }

void storeFacts(uint position, TemplateFacts facts) {
  factsQuad(position, 0u).value =
      uvec4(facts.serial, facts.clusterId, facts.triangles << 16u | facts.vertices, facts.vertexFormat);
  factsQuad(position, 1u).value = uvec4(facts.leastGeometry, facts.greatestGeometry, facts.greatestIndex, facts.traits);
}

TemplateFacts loadFacts(uint position) {
  uvec4 first = factsQuad(position, 0u).value;
  uvec4 second = factsQuad(position, 1u).value;
  return TemplateFacts(first.x, first.y, first.z >> 16u, first.z & 0xFFFFu, first.w, second.x, second.y, second.z,
                       second.w);
}
