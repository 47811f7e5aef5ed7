// The ledger's storage: what builds and moves have left at each address.
//
// Entries are in a hash table keyed by an object's address. A sparse bitmap has a bit for each granule where an
// object starts. Writing an object clears the bits inside it, so an object is intact exactly when its own bit is set
// and no bit inside it is: overwriting needs no search backwards, and costs nothing until someone asks.

const uint kMostBuckets = 32u;
const uint kMostPageProbes = 64u;
const uint kUnusedPage = 0u;
const uint kVacatedPage = 1u;
const uint kKindBits = 3u;
const uint kMovedBit = 4u;
const uint kFingerprintBytes = 16u;

/// Maps a hash onto [0, count).
uint scale(uint hash, uint count) {
  uint high, low;
  umulExtended(hash, count, high, low);
  return high;
}

uint tagOf(uint64_t address) { return mix64(0x7A6u, address) | 1u; }
uint64_t tagAddress(uint slot) { return element(CONTEXT.tags, slot, 4u); }
/// Independent of the tag, or the many pairs of objects that share one would also share their buckets.
uint bucketOf(uint64_t address, uint probe) {
  return kBucketSlots * scale(mix64(0x9E3779B1u * probe, address), CONTEXT.bucketCount);
}

/// A bit for each slot of a bucket that has the tag.
uint slotsWith(uint bucket, uint tag) {
  uvec4 low = uvec4(equal(Quad(tagAddress(bucket)).value, uvec4(tag))) * uvec4(1u, 2u, 4u, 8u);
  uvec4 high = uvec4(equal(Quad(tagAddress(bucket + 4u)).value, uvec4(tag))) * uvec4(16u, 32u, 64u, 128u);
  low |= high;
  return low.x | low.y | low.z | low.w;
}

uint findSlot(uint64_t address) {
  uint tag = tagOf(address);
  [[dont_unroll]] for (uint probe = 0u; probe < kMostBuckets; ++probe) {
    uint bucket = bucketOf(address, probe);
    uint found = slotsWith(bucket, tag);
    if (found != 0u) return bucket + findLSB(found);
  }
  return kNone;
}

/// In a full table this evicts an entry, whose start bit then marks an object that the ledger doesn't know.
uint claimSlot(uint64_t address) {
  uint tag = tagOf(address);
  [[dont_unroll]] for (uint probe = 0u; probe < kMostBuckets; ++probe) {
    uint bucket = bucketOf(address, probe);
    for (uint vacant = slotsWith(bucket, 0u); vacant != 0u; vacant &= vacant - 1u) {
      uint slot = bucket + findLSB(vacant);
      uint before = atomicCompSwap(Word(tagAddress(slot)).value, 0u, tag);
      if (before == 0u || before == tag) return slot;
    }
  }
  uint victim = bucketOf(address, 0u) + (tag >> 1u) % kBucketSlots;
  storeWord(tagAddress(victim), tag);
  return victim;
}

uint sealOf(LedgerEntry entry, uint64_t address, uint flags) {
  uint hash = mix32(uint(address) + flags, entry.size + 0x9E3779B1u * entry.placed);
  hash = mix32(hash, entry.origin + 0x9E3779B1u * entry.build);
  hash = mix32(hash + entry.fingerprint, entry.clock + 0x9E3779B1u * entry.facts);
  return hash << 3u | flags;
}

uint kindOf(LedgerEntry entry) { return entry.seal & kKindBits; }
/// Entries move as two quads: stored as a structure, they doubled the time of the pass that writes them.
uint64_t entryAddress(uint slot) { return element(CONTEXT.entries, slot, 32u); }

/// False for an entry that is missing, another address's, or half written by another queue.
bool loadEntry(uint slot, uint64_t address, out LedgerEntry entry) {
  uint64_t place = entryAddress(slot != kNone ? slot : 0u);
  uvec4 low = Quad(place).value;
  uvec4 high = Quad(place + 16u).value;
  entry = LedgerEntry(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
  return slot != kNone && entry.seal == sealOf(entry, address, entry.seal & (kKindBits | kMovedBit));
}

void storeEntry(uint slot, uint64_t address, LedgerEntry entry, uint flags) {
  uint64_t place = entryAddress(slot);
  Quad(place).value = uvec4(sealOf(entry, address, flags), entry.size, entry.placed, entry.origin);
  Quad(place + 16u).value = uvec4(entry.build, entry.clock, entry.facts, entry.fingerprint);
}

/// The object's first bytes. If they change, something other than a cluster command has written there.
uint fingerprintAt(uint64_t address) {
  uvec4 bytes = loadQuad(address);
  return mix32(mix32(mix32(mix32(0xF1u, bytes.x), bytes.y), bytes.z), bytes.w);
}

// The start bitmap. Positions are in granules.

uint64_t granuleOf(uint64_t address) { return address >> CONTEXT.granuleShift; }
uint64_t granuleAfter(uint64_t address) { return granuleOf(address - 1u) + 1u; }
bool isOnGranule(uint64_t address) { return isAligned(address, 1u << CONTEXT.granuleShift); }
uint pageKeyOf(uint64_t granule) { return uint(granule >> kPageShift) | 0x80000000u; }
uint64_t pageKeyAddress(uint page) { return element(CONTEXT.pageKeys, page, 4u); }
uint firstPageFor(uint key) { return scale(mix32(0xBA5Eu, key), CONTEXT.pageCount); }
uint pageAfter(uint page) { return page + 1u == CONTEXT.pageCount ? 0u : page + 1u; }

uint64_t bitsAddress(uint page, uint64_t granule) {
  return element(CONTEXT.pageBits, page, kPageBytes) + (uint(granule) >> 5u) % (kPageBytes / 4u) * 4u;
}

uint bitOf(uint64_t granule) { return 1u << (uint(granule) & 31u); }

uint findPage(uint64_t granule) {
  uint key = pageKeyOf(granule);
  uint page = firstPageFor(key);
  [[dont_unroll]] for (uint probe = 0u; probe < kMostPageProbes; ++probe, page = pageAfter(page)) {
    uint found = loadWord(pageKeyAddress(page));
    if (found == key) return page;
    if (found == kUnusedPage) break;
  }
  return kNone;
}

/// Threads that want the same page try the same places in the same order, so they agree.
uint claimPage(uint64_t granule) {
  uint page = findPage(granule);
  if (page != kNone) return page;
  uint key = pageKeyOf(granule);
  page = firstPageFor(key);
  [[dont_unroll]] for (uint probe = 0u; probe < kMostPageProbes; ++probe, page = pageAfter(page)) {
    uint found = loadWord(pageKeyAddress(page));
    if (found <= kVacatedPage) {
      uint before = atomicCompSwap(Word(pageKeyAddress(page)).value, found, key);
      if (before == found) storeAddress(element(CONTEXT.pageBases, page, 8u), granule >> kPageShift << kPageShift);
      found = before == found ? key : before;
    }
    if (found == key) return page;
  }
  return kNone;
}

/// The first address in [from, end) where an object starts, or 0.
uint64_t nextStart(uint64_t from, uint64_t end) {
  uint64_t granule = granuleAfter(from);
  uint64_t last = granuleAfter(end);
  while (granule < last) {
    uint page = findPage(granule);
    uint64_t pageEnd = min(last, (granule | ((1u << kPageShift) - 1u)) + 1u);
    for (; page != kNone && granule < pageEnd; granule = (granule | 31u) + 1u) {
      uint bits = loadWord(bitsAddress(page, granule)) >> (uint(granule) & 31u);
      if (bits != 0u) {
        return granule + findLSB(bits) < last ? granule + findLSB(bits) << CONTEXT.granuleShift : uint64_t(0u);
      }
    }
    granule = pageEnd;
  }
  return 0u;
}

/// The last address not above `address`, and within a few pages of it, where an object starts, or 0.
uint64_t previousStart(uint64_t address) {
  const uint kMostPagesBack = 16u;
  uint64_t granule = granuleOf(address);
  [[dont_unroll]] for (uint pages = 0u; pages < kMostPagesBack; ++pages) {
    uint page = findPage(granule);
    uint64_t before = (granule >> kPageShift << kPageShift) - 1u;
    for (; page != kNone && granule != before; granule = (granule | 31u) - 32u) {
      uint bits = loadWord(bitsAddress(page, granule)) << (31u - (uint(granule) & 31u));
      if (bits != 0u) return granule - (31u - findMSB(bits)) << CONTEXT.granuleShift;
    }
    granule = before;
  }
  return 0u;
}

void recordObject(uint64_t address, LedgerEntry entry, uint kind) {
  uint64_t granule = granuleOf(address);
  uint page = claimPage(granule);
  bool existed = page == kNone;
  if (page != kNone) {
    // Most objects are rebuilt where they were, and then the bit needs no atomic.
    Word bits = Word(bitsAddress(page, granule));
    existed = (bits.value & bitOf(granule)) != 0u || (atomicOr(bits.value, bitOf(granule)) & bitOf(granule)) != 0u;
  }
  uint slot = existed ? findSlot(address) : kNone;
  if (page == kNone) {
    atomicMax(COUNTERS.health, kLedgerIncomplete);
    if (slot != kNone) storeWord(tagAddress(slot), 0u);
  } else {
    storeEntry(slot != kNone ? slot : claimSlot(address), address, entry, kind);
  }
}

void forgetObject(uint64_t address, uint slot) {
  uint64_t granule = granuleOf(address);
  uint page = findPage(granule);
  if (page != kNone) atomicAnd(Word(bitsAddress(page, granule)).value, ~bitOf(granule));
  if (slot != kNone) storeWord(tagAddress(slot), 0u);
}

// Two rings of 16-byte units hold what does not fit in an entry. The newest overwrites the oldest.

uint64_t ringAddress(uint ring, uint position) {
  return element(CONTEXT.rings[ring], position & (CONTEXT.ringQuads - 1u), 16u);
}
bool isBehind(uint head, uint position) { return head - position - 1u < CONTEXT.ringQuads; }
bool isInRing(uint ring, uint position) { return isBehind(COUNTERS.ringHeads[ring], position); }

/// Returns kNone if the facts would push out too much else.
uint reserveInRing(uint ring, uint quads) {
  return quads <= CONTEXT.ringQuads / 2u ? atomicAdd(COUNTERS.ringHeads[ring], quads) : kNone;
}

/// A ring's record starts with the serial of its build, which no later record at that position can have.
bool hasFacts(uint ring, LedgerEntry entry) {
  uint head = EarlierCountersRef(CONTEXT.counters).value.ringHeads[ring];
  return entry.facts != kNone && isBehind(head, entry.facts) &&
         loadWord(ringAddress(ring, entry.facts)) == entry.origin;
}

uint64_t savedReference(uint facts, uint index) {
  return ringAddress(kReferenceRing, facts + 1u + index / 2u) + 8u * (index % 2u);
}
