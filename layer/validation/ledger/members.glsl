// Queues the clusters of a BLAS for a following pass, if any of them could have died.
#include "validation/ledger/top_level_table.h"

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer TableRef { TopLevelTable value; };

/// Whether nothing that could be in an object has died since it was built or looked at.
bool isUndisturbed(uint serial, uint clock, uint death) { return death <= serial && VIEW.lastRelease <= clock; }

/// Many instances may share a BLAS, whose clusters need only one look for each `visit`: the serial, or a larger mark.
/// The item's notes are the BLAS's origin and `note`.
void queueMembers(Occupant found, uint record, uint note, uint visit) {
  // A move gives an entry a new clock, which then says nothing about its clusters.
  bool unmoved = writerOf(found.entry) == found.entry.origin << 2u >> 2u;
  if (found.entry.reader == visit) return;
  if (unmoved && isUndisturbed(found.entry.origin, found.entry.clock, VIEW.clusterDeath)) {
    if (visit == VIEW.serial && COMMAND.footprint != 0u) markRead(found);
    return;
  }
  if (atomicExchange(Word(found.cell + kReaderOffset).value, visit) == visit) return;
  if (scaleOf(found.entry) == 0u) noteGap(kGapHistory);
  if (unitsOf(found.entry) == 0u) return;
  addToTotal(0u, unitsOf(found.entry));
  addItems(Item(found.start, scaleOf(found.entry), unitsOf(found.entry), record, 0u, uint[](found.entry.origin, note)));
}

/// Returns false, with what is there instead, if the item's cluster is no longer the one that its BLAS was built from.
bool isMemberIntact(Item item, uint index, out uint64_t address, out Occupant found) {
  address = packUint2x32(loadUnit(item.address, item.stride, index));
  if (address == 0u) return true;
  found = examine(address, kKindCluster, 1u);
  if (!isIntact(found, kKindCluster)) return false;
  found.state = kFoundRebuilt;
  return found.entry.origin <= item.notes[0];
}
