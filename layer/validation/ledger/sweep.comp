#version 460
#extension GL_GOOGLE_include_directive : require
// Gives back the leaves that shadow only memory which has since been released.
#include "gpu/pass.glsl"
#include "gpu/address_table.glsl"
#include "validation/ledger/entries.glsl"

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer SweepRef { SweepArguments value; };

/// A dead entry counts too while its memory lasts, since it still says what killed it.
bool shadowsAnything(uint64_t start, uint64_t end) {
  uint64_t cursor = 0u;
  [[dont_unroll]] for (;;) {
    uint64_t found = nextCandidate(start, end, cursor);
    if (found == 0u) return false;
    Entry entry;
    if (findEntry(found, entry) == 0u || !reaches(found, entry, start)) continue;
    if (findMemory(found, 1u, 0u, 0u, entry.clock).fit >= kFitUndecided) return true;
  }
}

/// Another queue's checks could be writing to a leaf that looks unused, so the sweep stops as soon as any begin.
uint sweepLeaves(uint key, uint upper, uint64_t links, uint entered, TableRootRef tableRoot) {
  uint array = key % 16u;
  uint freed = 0u;
  for (uint lower = laneIndex(); lower < kLinks; lower += kGroupSize) {
    SharedWord link = SharedWord(links + 4u * lower);
    uint block = link.value;
    if (block < kFirstBlock) continue;
    uint64_t leaf = uint64_t(int64_t(int(key) >> 4)) << 2u * kLinkBits | upper << kLinkBits | lower;
    uint64_t start = leaf << spanShiftOf(array);
    if (shadowsAnything(start, start + (1u << spanShiftOf(array))) || tableRoot.root.entered != entered) continue;
    link.value = kBlockSwept;
    SharedWord(blockAddress(block) + kFreeLinkOffset).value =
        atomicExchange(ROOT.freeLists[(upper + lower) % kFreeLists], block);
    ++freed;
  }
  return freed;
}

void main() {
  SweepRef own = SweepRef(argumentAddress());
  SweepRef state = SweepRef(perLane(own.value.first));
  TableRootRef tableRoot = TableRootRef(perLane(own.value.tableRoot));
  ledgerAddress = perLane(own.value.ledger);
  granuleShift = EARLIER_ROOT.granuleShift;
  if (own.value.step == kSweepRuns) {
    table = state.value.table;
    uint freed = 0u;
    for (uint tree = 0u; tree < kTrees && table != 0u; ++tree) {
      uint top = EARLIER_ROOT.trees[2u * tree + 1u];
      for (uint upper = groupIndex(); top >= kFirstBlock && upper < kLinks; upper += groupCount()) {
        uint node = Word(blockAddress(top) + 4u * upper).value;
        if (node < kFirstBlock) continue;
        freed += sweepLeaves(EARLIER_ROOT.trees[2u * tree], upper, blockAddress(node), state.value.entered, tableRoot);
      }
    }
    if (freed != 0u) atomicAdd(state.value.freed, freed);
  } else if (threadIndex() == 0u && own.value.step == kSweepBegins) {
    uint64_t current = enterTable(tableRoot);
    uint entered = tableRoot.root.entered;
    state.value.table = entered - tableRoot.root.left == 1u ? current : uint64_t(0u);
    state.value.entered = entered;
    state.value.lastRelease = tableRoot.root.lastRelease;
    state.value.freed = 0u;
  } else if (threadIndex() == 0u) {
    atomicAdd(ROOT.freeBlocks, state.value.freed);
    ROOT.reported[0] = STATUS.blocksUsed = blocksUsed();
    if (state.value.table != 0u && tableRoot.root.entered == state.value.entered) {
      STATUS.blocksAfterSweep = blocksUsed();
      STATUS.sweptAt = state.value.lastRelease;
    }
    leaveTable(tableRoot);
  }
}
