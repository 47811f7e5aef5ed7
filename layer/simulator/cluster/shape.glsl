// Copies a cluster's triangles from the program's arrays into a shape, as objects.h lays it out.
#include "simulator/cluster/decode.glsl"

uint64_t hash;

void storeHashed(uint64_t address, uint word) {
  storeWord(address, word);
  hash = mixHash(hash, word);
}

uint indexAt(Object object, uint corner) {
  if (object.indexBytes != kPackedIndices) {
    return loadBytes(element(object.source.address, corner, object.source.stride), object.indexBytes);
  }
  return cornerOf(loadWord(element(object.source.address, corner / 3u, 4u)), corner % 3u);
}

float componentAt(uint64_t vertex, VertexFormat format, uint axis) {
  if (axis >= format.components) return 0.0;
  bool isPacked = format.bits == 10u;
  uint raw = loadBytes(isPacked ? vertex : vertex + axis * format.bits / 8u, isPacked ? 4u : format.bits / 8u);
  if (isPacked) return float(raw >> (10u * axis) & 1023u) / 1023.0;
  if (format.type == kFloating) return format.bits == 32u ? uintBitsToFloat(raw) : unpackHalf2x16(raw).x;
  if (format.type == kFraction) return format.bits == 16u ? unpackUnorm2x16(raw).x : unpackUnorm4x8(raw).x;
  return format.bits == 16u ? unpackSnorm2x16(raw).x : unpackSnorm4x8(raw).x;
}

/// Finds an index in a list of those seen so far, or adds it. kNone if the list is full.
uint findOrAdd(uint64_t list, inout uint length, uint capacity, uint index) {
  for (uint i = length; i != 0u; --i) {
    if (loadWord(element(list, i - 1u, 4u)) == index) return i - 1u;
  }
  if (length == capacity) return kNone;
  storeWord(element(list, length, 4u), index);
  return length++;
}

/// Gives the triangles' words their flags, and fills the array of geometry indices if the cluster has one.
void storeGeometries(uint64_t shape, uint64_t indices, inout Object object) {
  uint base = object.header.geometry;
  for (uint i = 0u; i < object.header.primitives; ++i) {
    uint word = addGeometries(base, loadBytes(element(object.geometries.address, i, object.geometries.stride), 4u));
    if (i == 0u) object.header.geometry = word;
    if (word != object.header.geometry) object.header.traits |= kIsMixed;
    storeWord(element(shape, i, 4u), loadWord(element(shape, i, 4u)) | (word & kGeometryFlagsMask));
    if ((object.header.traits & kHasGeometries) != 0u) storeWord(element(indices, i, 4u), word & kGeometryIndexMask);
    hash = mixHash(hash, word);
  }
}

/// False if the vertices cannot be read, or are more than the record says.
bool storeShape(uint64_t shape, Object object, uint truncatedBits) {
  uint triangles = object.header.primitives;
  uint capacity = object.header.vertices;
  if (triangles == 0u || object.vertices.address == 0u || object.format.components == 0u) return false;
  uint lowest = kNone;
  uint highest = 0u;
  for (uint i = 0u; i < 3u * triangles; ++i) {
    uint index = indexAt(object, i);
    lowest = min(lowest, index);
    highest = max(highest, index);
  }
  uint stride = object.vertices.stride;
  uint64_t extent = uint64_t(highest - lowest) * stride + object.format.components * object.format.bits / 8u +
                    uint(object.format.bits == 10u);
  if (!isMapped(element(object.vertices.address, lowest, stride), extent)) return false;

  // Indices into a whole mesh are renumbered. Their list lies at the end of the room for positions, which catch up
  // with each entry only after it has been read.
  bool isDense = highest - lowest < capacity;
  uint used = isDense ? highest - lowest + 1u : 0u;
  uint64_t list = shape + shapeBytes(triangles, capacity, truncatedBits) - 4u * capacity;
  uint word = 0u;
  for (uint i = 0u; i < 3u * triangles; ++i) {
    uint index = indexAt(object, i);
    uint local = isDense ? index - lowest : findOrAdd(list, used, capacity, index);
    if (local >= capacity) return false;
    word |= local << (kCornerBits * (i % 3u));
    if (i % 3u != 2u) continue;
    storeHashed(element(shape, i / 3u, 4u), word);
    word = 0u;
  }

  uint keptBits = 8u * componentBytes(truncatedBits);
  uint64_t next = shape + 4u * triangles;
  uint64_t pending = 0u;
  uint pendingBits = 0u;
  uint64_t vertex;
  for (uint i = 0u; i < 3u * used; ++i) {
    if (i % 3u == 0u) {
      uint index = isDense ? lowest + i / 3u : clamp(loadWord(element(list, i / 3u, 4u)), lowest, highest);
      vertex = element(object.vertices.address, index, stride);
    }
    uint bits = floatBitsToUint(componentAt(vertex, object.format, i % 3u)) >> truncatedBits << truncatedBits;
    pending |= uint64_t(bits >> (32u - keptBits)) << pendingBits;
    pendingBits += keptBits;
    if (pendingBits < 32u) continue;
    storeHashed(next, uint(pending));
    next += 4u;
    pending >>= 32u;
    pendingBits -= 32u;
  }
  if (pendingBits != 0u) storeHashed(next, uint(pending));
  return true;
}

/// Writes a cluster or a template. If its arrays are unusable it still exists, but no ray can hit it.
void storeTriangles(uint64_t address, Object object) {
  const bool isTemplate = kVariant == kOpTemplate;
  uint triangles = object.header.primitives;
  Array geometries = object.geometries;
  bool hasGeometries = geometries.address != 0u && triangles != 0u;
  bool isWhole = !hasGeometries || isMapped(geometries.address, (triangles - 1u) * geometries.stride + 4u);
  uint64_t shape = address + kPayloadOffset;
  if (isTemplate) {
    copyWords(shape, object.source, object.indexBytes, 3u * triangles);
    shape += indexBytes(triangles);
    if (hasGeometries && isWhole) copyWords(shape, geometries, 4u, triangles);
    if (hasGeometries) shape += geometryBytes(triangles);
  }
  uint truncatedBits = isTemplate ? 0u : object.header.truncatedBits;
  hash = mixHash(mixHash(mixHash(uint64_t(triangles), object.header.clusterId), object.header.geometry), truncatedBits);
  if (isWhole && JOB.keepsShapes != 0u && storeShape(shape, object, truncatedBits)) {
    object.header.traits |= kShapeIsWhole;
    if (hasGeometries && !isTemplate) {
      storeGeometries(shape, shape + shapeBytes(triangles, object.header.vertices, truncatedBits), object);
    }
  }
  object.header.hashLow = uint(hash);
  object.header.hashHigh = uint(hash >> 32u);
  storeHeader(address, object.header);
}
