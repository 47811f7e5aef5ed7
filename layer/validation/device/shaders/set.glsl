// An exact set of small numbers in scratch memory, which never needs clearing: members are stored XORed with a salt
// that changes with each execution, so what earlier ones left decodes to numbers out of range.

const uint kMostSetProbes = 512u;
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
  uint slot = scale(mix64(salt, key), set.size);
  [[dont_unroll]] for (uint probe = 0u; probe < min(set.size, kMostSetProbes); ++probe) {
    SharedWord word = SharedWord(element(set.words, slot, 4u));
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
    slot = slot + 1u == set.size ? 0u : slot + 1u;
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

/// Half empty for `count` members, if the memory allows.
uint setSize(uint words, uint count) { return uint(min(uint64_t(words), 2u * uint64_t(count) + 2u)); }

/// A set of ledger slots.
Set slotSet(uint count) {
  return Set(COMMAND.set, setSize(COMMAND.setWords, count), CONTEXT.bucketCount * kBucketSlots, uint64_t(0u), uint64_t(0u));
}
