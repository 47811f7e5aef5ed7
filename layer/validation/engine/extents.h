// Ranges and strided arrays of device memory, for the host and for shaders.
#ifndef CLASP_VALIDATION_ENGINE_EXTENTS_H
#define CLASP_VALIDATION_ENGINE_EXTENTS_H

#include "base/shared.h"

CLASP_SHARED_BEGIN(clasp::validation)

/// From the first element's start to the last one's end, saturating. A region's own `size` is never trusted.
CLASP_SHARED uint64_t arrayBytes(uint32_t count, uint64_t stride, uint32_t elementBytes) {
  if (count <= 1u) return uint64_t(count) * elementBytes;
  return (stride >> 32u) != 0u ? ~uint64_t(0u) : (count - 1u) * stride + elementBytes;
}

CLASP_SHARED bool overlaps(uint64_t first, uint64_t firstBytes, uint64_t second, uint64_t secondBytes) {
  return firstBytes != 0u && secondBytes != 0u && (first - second < secondBytes || second - first < firstBytes);
}

/// Whether a range touches an element of an array, rather than only the gaps. An element size of 0 means no gaps.
CLASP_SHARED bool touches(uint64_t array, uint64_t extent, uint64_t stride, uint32_t elementBytes, uint64_t start,
                          uint64_t bytes) {
  if (!overlaps(array, extent, start, bytes)) return false;
  if (elementBytes == 0u || start <= array || extent <= elementBytes) return true;
  if (((start - array) | stride) >> 32u != 0u) return bytes >= stride;
  const uint32_t into = uint32_t(start - array) % uint32_t(stride);
  return into < elementBytes || into + bytes > stride;
}

struct Extent {
  uint64_t address;
  uint64_t bytes;
  uint64_t stride;
  uint32_t elementBytes;  // 0 if it has no gaps.
};

/// An address in the first element that two extents share, or 0. Arrays may interleave. Their pattern repeats, so a few
/// elements of the one that starts later show any clash.
CLASP_SHARED uint64_t firstClash(Extent earlier, Extent later) {
  if (!overlaps(earlier.address, earlier.bytes, later.address, later.bytes)) return 0u;
  const uint64_t element = later.elementBytes != 0u ? uint64_t(later.elementBytes) : later.bytes;
  uint64_t offset = 0u;
  for (uint32_t i = 0u; i < 16384u && offset < later.bytes; ++i) {
    if (touches(earlier.address, earlier.bytes, earlier.stride, earlier.elementBytes, later.address + offset,
                element)) {
      return later.address + offset;
    }
    offset += later.elementBytes != 0u ? later.stride : later.bytes;
  }
  return 0u;
}

CLASP_SHARED_END

#endif
