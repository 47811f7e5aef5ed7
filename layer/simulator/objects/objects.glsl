// Reads the objects that objects.h describes. Any of their bytes may be junk.
#include "simulator/objects/job.glsl"

const ObjectHeader kNoObject = ObjectHeader(0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u);

void storeHeader(uint64_t address, ObjectHeader header) {
  uint words[] = {header.magic, header.size, header.clusterId, header.primitives, header.vertices,
                  header.truncatedBits, header.geometry, header.payloadBytes, header.traits, header.buildFlags,
                  header.hashLow, header.hashHigh};
  [[unroll]] for (uint i = 0u; i < words.length(); ++i) storeWord(address + 4u * i, words[i]);
}

/// kNoObject unless the header is of that type, and the payload that it describes can be read.
ObjectHeader loadHeader(uint64_t address, uint type) {
  if (!isAligned(address, 4u)) return kNoObject;
  ObjectHeader header = kNoObject;
  // One loop approves the header and then the payload, because drivers inline every search.
  [[dont_unroll]] for (uint step = 0u; step < 2u; ++step) {
    if (!isMapped(address, uint64_t(kPayloadOffset) + header.payloadBytes)) return kNoObject;
    if (step != 0u) break;
    uvec4 a = loadQuad(address);
    uvec4 b = loadQuad(address + 16u);
    uvec4 c = loadQuad(address + 32u);
    header = ObjectHeader(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w);
    bool plausible = type == kKindBottomLevel || max(header.primitives, header.vertices) <= kCornerMask;
    if (header.magic != kObjectMagic + type || !plausible || header.payloadBytes != payloadBytesOf(header) ||
        uint64_t(kPayloadOffset) + header.payloadBytes > header.size) {
      return kNoObject;
    }
  }
  return header;
}

uint cornerOf(uint triangleWord, uint corner) { return triangleWord >> (kCornerBits * corner) & kCornerMask; }

/// A program may make a KHR handle for a simulated BLAS, and may have freed its memory since.
bool isDriversOwn(uint64_t address) {
  if (findRange(address, 1u, kRangeOrdinary, 0u, kAnyTime).fit != kFitGood || !canAccess(address, 4u)) return false;
  return loadWord(address) - kObjectMagic > kKindTemplate;
}
