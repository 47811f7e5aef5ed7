// What the ledger keeps about a template: four units of TemplateFacts; then, if it has bounds, three for the box, and
// one for each window of the vertices that its indices refer to, as a first index and a 32-bit mask; and last,
// only for dumps, the indices themselves.

struct TemplateFacts {
  uint clusterId;
  uint triangles;
  uint vertices;
  uint vertexFormat;
  uint traits;
  uint maxGeometryIndex;  // Of its own build.
  uvec2 geometries;  // The least and the greatest.
  uvec2 indices;     // Likewise.
};

const uint kHasVertices = 1u;
const uint kHasIndices = 2u;
const uint kHasBox = 4u;
const uint kListsIndices = 8u;
const uint kBoxUnit = 4u;
const uint kFirstWindowUnit = 7u;

TemplateFacts emptyFacts(uint clusterId) { return TemplateFacts(clusterId, 0u, 0u, 0u, 0u, 0u, uvec2(0u), uvec2(0u)); }
uint indexUnitsOf(uint triangles) { return (3u * triangles + 1u) / 2u; }

uint firstIndexUnit(Entry entry, TemplateFacts facts) {
  return unitsOf(entry) - ((facts.traits & kListsIndices) != 0u ? indexUnitsOf(facts.triangles) : 0u);
}

void storeFacts(uint position, TemplateFacts facts) {
  storePair(stagedUnit(position), uvec2(facts.clusterId, facts.triangles << 16u | facts.vertices));
  storePair(stagedUnit(position + 1u), uvec2(facts.vertexFormat, facts.maxGeometryIndex << 8u | facts.traits));
  storePair(stagedUnit(position + 2u), facts.geometries);
  storePair(stagedUnit(position + 3u), facts.indices);
}

TemplateFacts loadFacts(uint64_t address, uint scale) {
  TemplateFacts facts;
  // A loop, because drivers inline every call of loadUnit().
  [[dont_unroll]] for (uint unit = 0u; unit < kBoxUnit; ++unit) {
    uvec2 value = loadUnit(address, scale, unit);
    if (unit == 0u) {
      facts.clusterId = value.x;
      facts.triangles = value.y >> 16u;
      facts.vertices = value.y & 0xFFFFu;
    } else if (unit == 1u) {
      facts.vertexFormat = value.x;
      facts.traits = value.y & 0xFFu;
      facts.maxGeometryIndex = value.y >> 8u;
    } else if (unit == 2u) {
      facts.geometries = value;
    } else {
      facts.indices = value;
    }
  }
  return facts;
}
