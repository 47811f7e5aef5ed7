#version 460
#extension GL_GOOGLE_include_directive : require
// A move's second pass, once every source is known: stages their facts, and holds the move to noMoveOverlap.
#include "validation/features/cluster/shaders/records.glsl"
#include "validation/features/cluster/shaders/move_totals.glsl"
#include "validation/engine/items.glsl"

void judgeNoOverlap(uint index) {
  Staged moved = stagedAt(index).value;
  uint64_t implicit = RESOLVED.address[kImplicitData];
  if (moved.source == 0u) return;
  enterRecord(index);
  if (hasDestinations()) {
    uint64_t destination = destinationOf(index);
    uint64_t source = destination != 0u && moved.size != 0u ? findOwnObject(destination, moved.size, false) : uint64_t(0u);
    if (source != 0u) blame(kFaultMoveOverlap, packSubject(kDestination, index, 0u, 0u), destination, moved.size, source);
  } else if (implicit != 0u && overlaps(implicit, total(kVertexTotal), moved.source, moved.size)) {
    blame(kFaultMoveOverlap, subjectOf(kImplicitData), implicit, total(kVertexTotal), moved.source);
  }
}

void main() {
  uint count = startRecords();
  uint items = count != 0u ? itemCount() : 0u;
  Tour tour = tourOf(items);
  for (uint i = tour.first; i < tour.end; i += tour.itemStep) {
    Item facts = itemAt(i).value;
    for (uint unit = facts.first + tour.offset; unit < facts.first + lengthOf(facts); unit += tour.lanes) {
      storePair(stagedUnit(facts.notes[0] + unit), loadUnit(facts.address, facts.stride, unit));
    }
  }
  if (!hasTrait(kNoMoveOverlap)) count = 0u;
  for (uint index = threadIndex(); index < count && isStaged(index); index += min(threadCount(), count - index)) {
    judgeNoOverlap(index);
  }
  finishMove();
}
