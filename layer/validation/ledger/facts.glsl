// What does not fit in an entry, in 8-byte units: a template's facts, a BLAS's references, a TLAS's instances.
//
// An object owns one unit for each 2^scale of its own bytes, so its facts need no allocator, last exactly as long as it
// does, and give way to those of whatever is built there next.

const uint kMostUnits = (1u << 26u) - 1u;

uint64_t firstUnitOf(uint64_t address, uint scale) { return (address - 1u >> scale) + 1u; }

/// The sparsest scale that has room, or 0. An object of unknown size is taken to need the densest.
uint scaleFor(uint64_t address, uint64_t size, uint units) {
  if (units > kMostUnits) return 0u;
  uint scale = size != 0u ? 6u : 1u;
  while (size != 0u && scale != 0u && firstUnitOf(address, scale) + units > address + size >> scale) --scale;
  return scale;
}

uvec3 lastFactsLeaf = uvec3(0u);
uint64_t lastFactsBlock;

/// 0 if there is no such place, or no memory to make it.
uint64_t placeOfUnit(uint64_t address, uint scale, uint unit, bool claims) {
  uint64_t shadowed = firstUnitOf(address, scale) + unit << scale;
  uvec3 wanted = uvec3(unpackUint2x32(leafNumberOf(kFacts + scale, shadowed)), scale);
  if (wanted != lastFactsLeaf) {
    uint leaf = claims ? claimLeaf(kFacts + scale, shadowed, 0u) : findLeaf(kFacts + scale, shadowed);
    if (leaf < kFirstBlock) return 0u;
    lastFactsLeaf = wanted;
    lastFactsBlock = blockAddress(leaf);
  }
  return lastFactsBlock + uint(shadowed >> scale) % (kBlockBytes / 8u) * 8u;
}

uvec2 loadUnit(uint64_t address, uint scale, uint unit) {
  uint64_t place = placeOfUnit(address, scale, unit, false);
  return place != 0u ? loadPair(place) : uvec2(0u);
}

/// Stores the units from `first` to before `end`, out of an array of all the object's. False if there is no memory.
bool storeUnits(uint64_t address, uint scale, uint first, uint end, uint64_t array) {
  const uint kRun = 8u;
  [[dont_unroll]] for (uint unit = first; unit < end;) {
    uint64_t place = placeOfUnit(address, scale, unit, true);
    if (place == 0u) return false;
    uint run = min(min(kRun, end - unit), (kBlockBytes - uint(place - lastFactsBlock)) / 8u);
    // All the loads first, so that they are in flight together.
    uvec2 values[kRun];
    [[unroll]] for (uint i = 0u; i < kRun; ++i) values[i] = loadPair(element(array, unit + min(i, run - 1u), 8u));
    [[unroll]] for (uint i = 0u; i < kRun; ++i) storePair(place + 8u * min(i, run - 1u), values[i]);
    unit += run;
  }
  return true;
}
