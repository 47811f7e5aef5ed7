// The ledger as a checking pass uses it: its view, doubt, and what the first bytes of objects look like.
#include "validation/engine/check.glsl"
#include "validation/ledger/entries.glsl"
#include "validation/ledger/facts.glsl"

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer ViewRef { LedgerView value; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer EarlierViewRef { LedgerView value; };

// A first pass that also asks the ledger reads what it has itself just written.
#ifdef LEDGER_BEGINS_HERE
#define VIEW ViewRef(workAddress).value
#else
#define VIEW EarlierViewRef(workAddress).value
#endif

/// For one lane of a command's first pass.
void beginLedger() {
  ledgerAddress = CONTEXT.ledger;
  TableRootRef tableRoot = TableRootRef(CONTEXT.tableRoot);
  uint serial = atomicAdd(ROOT.serial, 1u) + 1u;
  WORK.serial = serial;
  ViewRef(workAddress).value =
      LedgerView(serial, tableRoot.root.clock, tableRoot.root.lastRelease,
                 max(ROOT.doubts[kHostDoubts].latest, ROOT.doubts[kDeviceDoubts].latest), ROOT.capacity,
                 EARLIER_ROOT.granuleShift, ROOT.clusterDeath, ROOT.bottomLevelDeath);
}

/// For a command whose scratch memory is all for items.
void beginLedgerWithItems() {
  beginLedger();
  uint64_t bytes;
  WORK.items = scratchOf(bytes);
  WORK.itemCapacity = uint(bytes / kItemBytes);
}

/// As startPass().
bool startLedgerPass() {
  bool runs = startPass();
  ledgerAddress = CONTEXT.ledger;
  if (runs) {
    granuleShift = VIEW.granuleShift;
    blockCapacity = VIEW.capacity;
  }
  return runs;
}

/// For one lane of the last workgroup of a command that wrote to the ledger.
void reportToHost() {
  uint used = blocksUsed();
  uint latestDoubt = ROOT.doubts[kDeviceDoubts].latest;
  // Writing to the host's memory takes microseconds, and is seldom needed.
  if (used == ROOT.reported[0] && latestDoubt == ROOT.reported[1]) return;
  ROOT.reported[0] = STATUS.blocksUsed = used;
  ROOT.reported[1] = STATUS.latestDoubt = latestDoubt;
  memoryBarrierBuffer();
}

uint doubtCellOf(uint64_t address) { return uint(address >> kDoubtCellShift) % kDoubtCells; }

/// Objects may have been written there that the ledger has not got.
void doubt(uint64_t address, uint64_t bytes) {
  uint until = TableRootRef(CONTEXT.tableRoot).root.clock + 1u;
  if (ROOT.doubts[kDeviceDoubts].latest < until) atomicMax(ROOT.doubts[kDeviceDoubts].latest, until);
  if (bytes >> kDoubtCellShift >= kDoubtCells / 2u) {
    atomicMax(ROOT.doubts[kDeviceDoubts].everywhere, until);
    return;
  }
  uint cells = uint(address + max(bytes, uint64_t(1u)) - 1u >> kDoubtCellShift) - uint(address >> kDoubtCellShift) + 1u;
  [[dont_unroll]] for (uint i = 0u; i < cells; ++i) {
    atomicMax(ROOT.doubts[kDeviceDoubts].cells[(doubtCellOf(address) + i) % kDoubtCells], until);
  }
}

void doubtEverything() { doubt(0u, ~uint64_t(0u)); }

/// Whether what was known of the address at that time may be out of date.
bool isInDoubt(uint64_t address, uint time) {
  uint until = 0u;
  for (uint whose = kHostDoubts; whose <= kDeviceDoubts && time < VIEW.latestDoubt; ++whose) {
    until = max(until, max(ROOT.doubts[whose].everywhere, ROOT.doubts[whose].cells[doubtCellOf(address)]));
  }
  return time < until;
}

uint fingerprintOf(uvec4 bytes) {
  return max(mix32(mix32(mix32(mix32(0xF1u, bytes.x), bytes.y), bytes.z), bytes.w) >> 16u, 1u);
}

/// True for a copy of any object of the kind that this device has built, and for little else.
bool looksBuilt(uvec4 bytes, uint kind) {
  uvec4 ones = loadAlignedQuad(ledgerAddress + 32u * kind);
  uvec4 zeros = loadAlignedQuad(ledgerAddress + 32u * kind + 16u);
  return (bytes & ~ones | ~bytes & ~zeros) == uvec4(0u);
}

void learnLook(uvec4 bytes, uint kind) {
  if (looksBuilt(bytes, kind)) return;
  [[dont_unroll]] for (uint i = 0u; i < 8u; ++i) {
    uint bits = i < 4u ? bytes[i] : ~bytes[i - 4u];
    if ((bits & ~ROOT.bitsSeen[8u * kind + i]) != 0u) atomicOr(ROOT.bitsSeen[8u * kind + i], bits);
  }
}

uint aliveNow() { return VIEW.serial << 2u | kAlive; }
