// Reads a record's indices or geometry indices, which inspect() must already have approved.

struct List {
  uint64_t address;
  uint count;
  uint stride;
  uint size;
};

uint valueAt(List list, uint index) { return loadBytes(list.address + index * list.stride, list.size); }

/// `bounds` is the least and the greatest value so far, in its high bits. The bits below them never decide a comparison,
/// so a value needs only shifting there, and no mask.
void includeWords(inout uvec2 bounds, uvec4 words, uint size) {
  uvec4 least = words;
  uvec4 greatest = words;
  if (size != 4u) {
    least = min(least, words << 16u);
    greatest = max(greatest, words << 16u);
    if (size == 1u) {
      least = min(least, min(words << 8u, words << 24u));
      greatest = max(greatest, max(words << 8u, words << 24u));
    }
  }
  bounds.x = min(min(bounds.x, min(least.x, least.y)), min(least.z, least.w));
  bounds.y = max(max(bounds.y, max(greatest.x, greatest.y)), max(greatest.z, greatest.w));
}

/// The least and the greatest value of a list that is not empty. Packed lists, which are most of all that the layer
/// reads, go 64 bytes at a time.
uvec2 boundsOf(List list) {
  uvec2 bounds = uvec2(kNone, 0u);
  bool packed = list.stride == list.size && isAligned(list.address, list.size);
  uint end = (list.count - 1u) * list.stride + list.size;
  uint shift = 32u - 8u * list.size;
  uint offset = 0u;
  do {
    uint64_t address = list.address + offset;
    if (packed && isAligned(address, 16u) && end - offset >= 16u) {
      // Loading the last quad again in place of those past the end lets all four loads be in flight together.
      uint last = min((end - offset) & ~15u, 64u) - 16u;
      [[unroll]] for (uint i = 0u; i < 64u; i += 16u) {
        includeWords(bounds, loadAlignedQuad(address + min(i, last)), list.size);
      }
      offset += last + 16u;
    } else {
      bool whole = packed && isAligned(address, 4u) && end - offset >= 4u;
      uint value = loadBytes(address, whole ? 4u : list.size);
      includeWords(bounds, uvec4(whole ? value : value << shift), whole ? list.size : 4u);
      offset += whole ? 4u : list.stride;
    }
  } while (offset < end);
  return bounds >> shift;
}

// Counting distinct values needs a table, which is too large for each thread to have. It is needed only for a list
// whose span exceeds its limit, so such lists are queued, and the workgroup counts them together in shared memory.

const uint kDistinctTableWords = 2048u;  // More than three indices for each of 511 triangles.

struct QueuedList {
  uvec2 address;
  uint strideAndSize;
  uint countAndLimit;
  uint record;
};

shared QueuedList queuedLists[2u * kGroupSize];
shared uint queuedCount;
shared uint distinctTable[kDistinctTableWords];
shared uint distinctCount;

const uint kOfGeometries = 8u;

/// `what` is 0 for indices, or kOfGeometries plus the record's base geometry flags.
void queueDistinctCount(List list, uint limit, uint what) {
  queuedLists[atomicAdd(queuedCount, 1u)] =
      QueuedList(unpackUint2x32(list.address), list.stride << 16u | what << 8u | list.size, list.count << 16u | limit,
                 currentRecord);
}

void countDistinct(List list, uint mask, uint added) {
  uint bits = min(findMSB(list.count) + 2u, findMSB(kDistinctTableWords));
  uint size = 1u << bits;
  for (uint i = laneIndex(); i < size; i += kGroupSize) distinctTable[i] = 0u;
  if (laneIndex() == 0u) distinctCount = 0u;
  barrier();
  uint found = 0u;
  for (uint i = laneIndex(); i < list.count; i += kGroupSize) {
    // 0 marks an empty slot, so the index 0xFFFFFFFF goes uncounted. No buffer has room for it anyway.
    uint key = (valueAt(list, i) & mask | added) + 1u;
    for (uint slot = key * 0x9E3779B1u >> (32u - bits); key != 0u; slot = (slot + 1u) & (size - 1u)) {
      uint before = atomicCompSwap(distinctTable[slot], 0u, key);
      found += uint(before == 0u);
      if (before == 0u || before == key) break;
    }
  }
  if (found != 0u) atomicAdd(distinctCount, found);
  barrier();
}

/// For the whole workgroup. Leaves the queue empty.
void judgeQueuedLists() {
  barrier();
  uint queued = queuedCount;
  for (uint i = 0u; i < queued; ++i) {
    QueuedList job = queuedLists[i];
    List list = List(packUint2x32(job.address), job.countAndLimit >> 16u, job.strideAndSize >> 16u, job.strideAndSize & 0xFFu);
    uint what = job.strideAndSize >> 8u & 0xFFu;
    uint limit = job.countAndLimit & 0xFFFFu;
    bool blamed = false;
    // Geometry indices are counted alone, and then with their flags.
    [[dont_unroll]] for (uint round = 0u; round < (what != 0u ? 2u : 1u); ++round) {
      uint mask = what != 0u ? (1u << kGeometryIndexField.width) - 1u | round * (kNone << kGeometryFlagsField.offset) : kNone;
      countDistinct(list, mask, round * (what << kGeometryFlagsField.offset));
      if (laneIndex() == 0u && distinctCount > limit && !blamed) {
        blamed = true;
        enterRecord(job.record);
        currentClusterId = loadWord(currentRecordAddress + byteOffsetOf(kClusterIdField));
        blame(what == 0u ? kFaultDistinctIndices : round == 0u ? kFaultDistinctGeometries : kFaultDistinctGeometryFlags,
              distinctCount, limit, list.size, 0u);
      }
    }
  }
  if (laneIndex() == 0u && queued != 0u) queuedCount = 0u;
  barrier();
}
