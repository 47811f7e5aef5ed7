// An exact set of small numbers in scratch memory, which never needs clearing: members are stored XORed with a salt
// that changes with each execution, so what earlier ones left decodes to numbers out of range.

const uint kMostSetProbes = 128u;
const uint kSetAbsent = kNone;
const uint kSetFull = kNone - 1u;

struct Set {
  uint64_t words;
  uint size;
  uint limit;  // Members are below this.
  // If not 0, a member is an index into this array of addresses, and two members are equal when their addresses are.
  uint64_t array;
  uint64_t stride;
};

/// Returns a member that equals `key`, or kSetAbsent after adding `member` if `adds`, or kSetFull.
uint findInSet(Set set, uint64_t key, uint member, bool adds) {
  uint salt = RESOLVED.salt;
  uint hash = mix64(salt, key);
  // Not linear probing: a pass lasts as long as its longest search.
  [[dont_unroll]] for (uint probe = 0u; probe < kMostSetProbes; hash = mix32(hash, ++probe)) {
    SharedWord word = SharedWord(element(set.words, scale(hash, set.size), 4u));
    uint seen = word.value;
    if ((seen ^ salt) >= set.limit) {
      if (!adds) return kSetAbsent;
      uint before = atomicCompSwap(word.value, seen, member ^ salt);
      if (before == seen) return kSetAbsent;
      seen = before;
    }
    uint other = seen ^ salt;
    if (set.array == 0u ? other == member : other < set.limit && loadAddress(set.array + other * set.stride) == key) {
      return other == member && set.array != 0u ? kSetAbsent : other;
    }
  }
  noteGap(kGapOverflow);
  return kSetFull;
}

/// Reports the later of two elements of the set's array that hold the same address.
void judgeUnique(Set set, uint index, uint64_t address, uint subject, uint fault) {
  uint other = findInSet(set, address, index, true);
  if (other >= kSetFull) return;
  if (subject == kDestination) enterRecord(max(index, other));
  blame(fault, packSubject(subject, max(index, other), 0u, 0u), address, min(index, other), 0u);
}

uint setSize(uint words, uint count) { return uint(min(uint64_t(words), setWordsFor(count))); }

/// A set of ledger slots.
Set slotSet(uint count) {
  return Set(COMMAND.set, setSize(COMMAND.setWords, count), CONTEXT.bucketCount * kBucketSlots, uint64_t(0u),
             uint64_t(0u));
}
