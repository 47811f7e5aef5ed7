// An exact set of an array's addresses, in scratch memory that never needs clearing. It stores indices into the array,
// each XORed with a mask that changes with the place and the execution, so whatever was left there seldom decodes to an
// index. One that does is harmless, since the array is asked what it holds.

const uint kMostSetProbes = 128u;
const uint kSetAbsent = kNone;
const uint kSetFull = kNone - 1u;

struct Set {
  uint64_t words;
  uint size;
  uint count;
  uint64_t array;
  uint64_t stride;
};

/// Returns another index whose element is `key`, or kSetAbsent after adding `index` if it is not kNone, or kSetFull.
uint findInSet(Set set, uint64_t key, uint index) {
  uint salt = EARLIER_WORK.salt;
  uint hash = mix64(salt, key);
  // Not linear probing: a pass lasts as long as its longest search.
  [[dont_unroll]] for (uint probe = 0u; probe < kMostSetProbes && set.size != 0u; hash = mix32(hash, ++probe)) {
    uint place, fraction;
    umulExtended(hash, set.size, place, fraction);
    SharedWord word = SharedWord(element(set.words, place, 4u));
    uint mask = mix32(salt, place);
    uint seen = word.value;
    if ((seen ^ mask) >= set.count) {
      if (index == kNone) return kSetAbsent;
      uint before = atomicCompSwap(word.value, seen, index ^ mask);
      if (before == seen) return kSetAbsent;
      seen = before;
    }
    uint other = seen ^ mask;
    if (other < set.count && loadAddress(set.array + other * set.stride) == key) {
      return other == index ? kSetAbsent : other;
    }
  }
  noteGap(kGapBudget);
  return kSetFull;
}
