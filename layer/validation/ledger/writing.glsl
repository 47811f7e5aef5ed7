// Tells the ledger what a command has written. A large write is shared out among threads in stripes.

// What a write does to the objects that it touches.
const uint kKills = 0u;
const uint kReplaces = 1u;  // It is itself an object, which enter() will add.
const uint kLeavesOver = 2u;

struct Stripe {
  uint64_t start;  // Of the whole write.
  uint64_t from;
  uint64_t end;
  uint effect;
  uint killer;
  // For kReplaces: where the new entry will go and, if overwrite() finds its bits and windows in place, its very cell.
  uint array;
  uint size;
  uint64_t cell;
  uint displacedPrint;  // That of `cell`, in the high half.
  // From overwrite(): the serial of the latest other command that used an object there, or 0.
  uint lastUser;
};

uint killerFor(uint number, uint cause) { return (number & kNumberMask) << kCauseBits | cause; }

uint arrayFor(uint kind, uint size) {
  return size >= 1u << kCoarseShift || (size == 0u && kind != kKindTemplate) ? kCoarseEntries : kFineEntries;
}

// A bit for each kind of which this thread has killed an object.
uint kindsKilled = 0u;

/// Nothing refers to a TLAS.
void noteKilled(Entry entry) {
  if (kindOf(entry) != kKindOrdinary || traitsOf(entry) != kIsTopLevel) kindsKilled |= 1u << kindOf(entry);
}

/// Only the state changes, and only from what was read, because another thread may be giving the cell to a new object.
void changeState(uint64_t cell, Entry entry, uint state) {
  uint before = atomicCompSwap(Word(cell).value, entry.state, state);
  if (before != entry.state && before == (entry.state | kLeftOver)) atomicCompSwap(Word(cell).value, before, state);
}

/// Returns the start of an object that this execution had marked as read and has now overwritten, or 0.
uint64_t overwrite(inout Stripe stripe) {
  stripe.cell = 0u;
  stripe.lastUser = 0u;
  uint64_t ownInput = 0u;
  uint64_t cursor = max(stripe.from, stripe.start + 1u);
  // First the write's own address, whose bit may be gone, then what covers it, and then what starts inside it.
  [[dont_unroll]] for (uint step = stripe.from == stripe.start ? 0u : 2u;; ++step) {
    uint64_t bits;
    uint64_t start = step == 0u ? stripe.start : step == 1u ? startCovering(stripe.start) : nextStart(cursor, stripe.end, bits);
    if (step >= 2u) {
      if (start == 0u) break;
      cursor = start + 1u;
      if (stripe.effect == kReplaces) atomicAnd(Word(bits).value, ~(1u << bitIndexOf(start) % 32u));
    } else if (start == 0u || (step == 1u && start == stripe.start)) {
      continue;
    }
    Entry entry;
    uint64_t cell = findEntry(start, entry);
    if (cell == 0u || entry.state == aliveNow() || !reaches(start, entry, stripe.start)) continue;
    bool alive = isAlive(entry);
    uint killer = stripe.killer;
    bool copies = killer % (1u << kCauseBits) == kByCopy;
    if (copies && start < stripe.start) killer += kByWrite - kByCopy;
    uint state = killer << 2u | kDead;
    if (stripe.effect == kLeavesOver) {
      if (kindOf(entry) != kKindBottomLevel || (entry.state & 3u) != kAlive) continue;
      state = entry.state | kLeftOver;
    }
    if (alive) noteKilled(entry);
    if (alive && stripe.effect != kLeavesOver) {
      stripe.lastUser = max(stripe.lastUser, max(writerOf(entry), entry.reader < VIEW.serial ? entry.reader : 0u));
    }
    if (alive && entry.reader == VIEW.serial) ownInput = start;
    // A live object that starts here cannot also be covered by another.
    if (step == 0u && alive) step = 1u;
    if (start == stripe.start && stripe.effect == kReplaces) {
      if (arrayFor(kindOf(entry), entry.size) != stripe.array) {
        // An address has only one entry.
        atomicCompSwap(Word(cell).value, entry.state, 0u);
      } else if (alive && stripe.size <= entry.size) {
        // Most objects are rebuilt where they were, and nothing else can be inside a live one.
        stripe.cell = cell;
        stripe.displacedPrint = entry.prints & 0xFFFF0000u;
        break;
      }
    } else if (alive || (copies && start >= stripe.start)) {
      changeState(cell, entry, state);
    }
  }
  return ownInput;
}

void storeEntry(uint64_t cell, uint64_t address, Entry entry, uint displacedPrint) {
  storeQuad(cell, uvec4(aliveNow(), entry.size, entry.origin, entry.build | offsetBitsOf(address)));
  storeQuad(cell + 16u, uvec4(VIEW.clock, entry.shape, entry.prints | displacedPrint, 0u));
}

/// After overwrite(). Returns false if the ledger had no room.
bool enter(Stripe stripe, Entry entry) {
  if (stripe.cell != 0u) {
    storeEntry(stripe.cell, stripe.start, entry, stripe.displacedPrint);
    return true;
  }
  uint64_t window = (max(stripe.from, stripe.start + 1u) - 1u >> windowShift()) + 1u << windowShift();
  // The entry, its bit, and then each window that the stripe runs into.
  [[dont_unroll]] for (uint step = stripe.from == stripe.start ? 0u : 2u; step < 2u || window < stripe.end; ++step) {
    uint64_t address = step < 2u ? stripe.start : window;
    uint leaf = claimLeaf(step == 0u ? stripe.array : kStarts, address, step == 0u ? kSweptState : 0u);
    if (leaf < kFirstBlock) return false;
    if (step == 0u) {
      uint64_t cell = cellIn(leaf, stripe.array, address);
      Entry old = loadEntry(cell);
      bool displaces = (old.build & ~0u << 28u) != offsetBitsOf(address);
      storeEntry(cell, address, entry, displaces ? old.prints << 16u : old.prints & 0xFFFF0000u);
      if (displaces && isAlive(old)) noteKilled(old);
    } else if (step == 1u) {
      Word bits = Word(windowIn(blockAddress(leaf), address) + bitIndexOf(address) / 32u * 4u);
      uint bit = 1u << bitIndexOf(address) % 32u;
      if ((bits.value & bit) == 0u) atomicOr(bits.value, bit);
    } else {
      Word(windowIn(blockAddress(leaf), window) + kCoverOffset).value = uint(window - stripe.start >> granuleShift);
      window += 1u << windowShift();
    }
  }
  return true;
}

// One of Work's counters gathers kindsKilled.
const uint kKindsKilled = 5u;

shared uint groupKindsKilled;

/// As startLedgerPass().
bool startWritingPass() {
  if (laneIndex() == 0u) groupKindsKilled = 0u;
  return startLedgerPass();
}

/// For the whole workgroup, once it has written all that it will. As isLastGroup().
bool endWritingPass(uint stage) {
  if (kindsKilled != 0u) atomicOr(groupKindsKilled, kindsKilled);
  barrier();
  if (laneIndex() == 0u && groupKindsKilled != 0u) atomicOr(WORK.counters[kKindsKilled], groupKindsKilled);
  if (!isLastGroup(stage)) return false;
  // Not on the first lane, which has enough to do.
  if (laneIndex() == kGroupSize - 1u && !groupIsIdle) {
    uint killed = WORK.counters[kKindsKilled];
    uint now = ROOT.serial + 1u;
    if ((killed >> kKindCluster & 1u) != 0u) atomicMax(ROOT.clusterDeath, now);
    if ((killed >> kKindBottomLevel & 1u) != 0u) atomicMax(ROOT.bottomLevelDeath, now);
    if ((killed >> kKindOrdinary & 1u) != 0u) atomicMax(ROOT.ordinaryDeath, now);
  }
  return true;
}
