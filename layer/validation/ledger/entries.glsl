// What the ledger keeps about each object, and how one is found from any address.
//
// An entry lies in a cell of the address space: a coarse one if the object is too large to share it with another's
// start, and otherwise a fine one. It stays there after the object's death, to say what killed it. A bitmap has a bit
// for each granule where an entry starts; an object clears the bits inside it, so only the nearest start before an
// address can cover it. The bitmap is cut into windows, each of which knows the object that runs into it.
#include "validation/ledger/blocks.glsl"
#include "validation/report/faults.h"

const uint kFingerprintBytes = 16u;

// A state is 0 for no entry, or one of these below the serial that placed it or, if it is dead, its killer.
const uint kAlive = 1u;
const uint kDead = 2u;
const uint kLeftOver = 3u;
const uint kSweptState = kByRelease << 2u | kDead;

struct Entry {
  uint state;
  uint size;    // 0 if unknown.
  uint origin;  // The serial at which a cluster came to this address, or a BLAS or template was built.
  uint build;   // Below its traits, and the object's offset in its cell.
  uint clock;
  uint shape;   // The kind, the scale of its facts (0 if it has none), and their length.
  uint prints;  // Of its first bytes, and of those of the last other entry in its cell.
  uint reader;  // The serial of the last command that read it, or the mark of a trace's visit, which is larger.
};

const uint kReaderOffset = 28u;

// An object's traits. A BLAS has those of all its clusters.
const uint kHasMicromaps = 1u;
const uint kKeepsMicromaps = 2u;  // An instance may not disable them.
const uint kAllowsDataAccess = 4u;
const uint kEntryTraits = 7u;
// Of a KHR structure.
const uint kIsTopLevel = 1u;
// Only in unions of traits.
const uint kLacksDataAccess = 8u;
const uint kMixesDataAccess = kAllowsDataAccess | kLacksDataAccess;

uint traitsOf(Entry entry) { return entry.build >> kNumberBits & kEntryTraits; }
uint withLacks(uint traits) { return (traits & kAllowsDataAccess) != 0u ? traits : traits | kLacksDataAccess; }

uint shapeOf(uint kind, uint scale, uint units) { return units << 6u | scale << 3u | kind; }
uint kindOf(Entry entry) { return entry.shape & 7u; }
uint scaleOf(Entry entry) { return entry.shape >> 3u & 7u; }
uint unitsOf(Entry entry) { return entry.shape >> 6u; }
uint buildOf(Entry entry) { return entry.build & kNumberMask; }
uint killerOf(Entry entry) { return entry.state >> 2u; }
uint causeOf(Entry entry) { return killerOf(entry) % (1u << kCauseBits); }
bool isAlive(Entry entry) { return (entry.state & kAlive) != 0u; }
uint writerOf(Entry entry) { return entry.state >> 2u; }
bool isOnGranule(uint64_t address) { return isAligned(address, 1u << granuleShift); }
uint offsetBitsOf(uint64_t address) { return uint(address) % (1u << kCoarseShift) / 16u << 28u; }

uint64_t cellIn(uint leaf, uint array, uint64_t address) {
  return blockAddress(leaf) + (uint(address) >> (array == kCoarseEntries ? kCoarseShift : granuleShift)) % 128u * 32u;
}

/// Entries move as two quads: stored as a structure, they doubled the time of the pass that writes them.
Entry loadEntry(uint64_t cell) {
  uvec4 low = loadAlignedQuad(cell);
  uvec4 high = loadAlignedQuad(cell + 16u);
  return Entry(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
}

/// Returns the cell of the entry that starts at the address. If there is none, that is 0, and `entry` has only the
/// state kSweptState if the cell was swept, and the print of what its present entry displaced.
uint64_t findEntry(uint64_t address, out Entry entry) {
  uint64_t found = 0u;
  uvec2 remains = uvec2(0u);
  uint array = kCoarseEntries;
  [[dont_unroll]] do {
    uint leaf = findLeaf(array, address);
    entry.state = leaf == kBlockSwept ? kSweptState : 0u;
    if (leaf >= kFirstBlock) {
      uint64_t cell = cellIn(leaf, array, address);
      entry = loadEntry(cell);
      bool real = entry.state != 0u && entry.state != kSweptState;
      if (real && (entry.build & ~0u << 28u) == offsetBitsOf(address) && isOnGranule(address)) found = cell;
      if (array == kCoarseEntries) remains.y = entry.prints >> 16u;
    }
    if (entry.state == kSweptState) remains.x = kSweptState;
  } while (++array <= kFineEntries && found == 0u);
  if (found == 0u) entry = Entry(remains.x, 0u, 0u, 0u, 0u, kKindNone, remains.y, 0u);
  return found;
}

// A window is 16 words of bits, then the distance in granules back to the start of the object that runs into it.

const uint kWindowBytes = 128u;
const uint kCoverOffset = 64u;

uint64_t lastStartsLeaf = ~uint64_t(0u);
uint64_t lastStartsBlock;

uint windowShift() { return granuleShift + kWindowGranulesShift; }
uint64_t windowIn(uint64_t block, uint64_t address) { return block + uint(address >> windowShift()) % 32u * kWindowBytes; }
uint bitIndexOf(uint64_t address) { return (uint(address) >> granuleShift) % (1u << kWindowGranulesShift); }

/// 0 if no object has been near.
uint64_t findWindow(uint64_t address) {
  if (leafNumberOf(kStarts, address) != lastStartsLeaf) {
    uint leaf = findLeaf(kStarts, address);
    if (leaf < kFirstBlock) return 0u;
    lastStartsLeaf = leafNumberOf(kStarts, address);
    lastStartsBlock = blockAddress(leaf);
  }
  return windowIn(lastStartsBlock, address);
}

/// The start of the only object that could cover the address, or 0.
uint64_t startCovering(uint64_t address) {
  uint64_t window = findWindow(address);
  if (window == 0u) return 0u;
  uint64_t base = address >> windowShift() << windowShift();
  uint mask = kNone >> 31u - bitIndexOf(address) % 32u;
  [[dont_unroll]] for (int word = int(bitIndexOf(address) / 32u); word >= 0; --word, mask = kNone) {
    uint bits = Word(window + 4u * word).value & mask;
    if (bits != 0u) return base + (uint(32 * word + findMSB(bits)) << granuleShift);
  }
  uint distance = Word(window + kCoverOffset).value;
  return distance != 0u ? base - (uint64_t(distance) << granuleShift) : uint64_t(0u);
}

/// The first start in [from, end), or 0. `bits` is then the word that holds its bit.
uint64_t nextStart(uint64_t from, uint64_t end, out uint64_t bits) {
  uint64_t at = (from - 1u >> granuleShift) + 1u << granuleShift;
  [[dont_unroll]] while (at < end && at >= from) {
    uint64_t window = findWindow(at);
    uint skipped = spanShiftOf(kStarts);
    if (window != 0u) {
      bits = window + bitIndexOf(at) / 32u * 4u;
      uint later = Word(bits).value >> bitIndexOf(at) % 32u;
      if (later != 0u) {
        at += uint(findLSB(later)) << granuleShift;
        return at < end ? at : uint64_t(0u);
      }
      skipped = granuleShift + 5u;
    }
    at = (at >> skipped) + 1u << skipped;
  }
  return 0u;
}

/// Visits the starts of all that could overlap a range: that which covers its first byte, and then those inside it.
/// Begin with `cursor` at 0, and stop when this returns 0.
uint64_t nextCandidate(uint64_t start, uint64_t end, inout uint64_t cursor) {
  uint64_t found = cursor == 0u ? startCovering(start) : uint64_t(0u);
  uint64_t bits;
  if (found == 0u) found = nextStart(max(cursor, start + 1u), end, bits);
  cursor = found + 1u;
  return found;
}

bool reaches(uint64_t start, Entry entry, uint64_t address) {
  return start >= address || address - start < max(entry.size, kFingerprintBytes);
}
