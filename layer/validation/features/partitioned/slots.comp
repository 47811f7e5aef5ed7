#version 460
#extension GL_GOOGLE_include_directive : require
// A partitioned build's records and slots, in two passes. The first judges every record and applies the writes. The second
// applies the updates, which now know of those, and surveys the slots that the build leaves alone.
#include "validation/features/partitioned/build.glsl"
#include "validation/engine/items.glsl"
#include "validation/ledger/members.glsl"

// A BLAS that a slot has or is getting.
struct Assignment {
  uint64_t row;
  uint64_t address;
  uint slot;
  uint flags;
  uint origin;
  uint type;  // Of the record, or kArgumentTypes for a slot that is left alone.
};

int clustersAdded = 0;

void enterRecord(uint type, uint index) {
  currentRecord = index;
  currentRecordAddress = element(PLAN.arguments[type], index, PLAN.strides[type]);
}

uint wordAt(uint offset) { return loadWord(currentRecordAddress + offset); }
bool isNan(uint bits) { return (bits & kNone >> 1u) > 0x7F800000u; }

/// Returns the types of operation that have named it before in this build.
uint mark(uint64_t row, uint word, uint type) {
  uint stamp = VIEW.serial << 2u;
  if ((RowRef(row).words[word] & ~3u) != stamp) atomicMax(RowRef(row).words[word], stamp);
  return atomicOr(RowRef(row).words[word], 1u << type % 2u) & 3u;
}

void addOccupant(uint partitionIndex, uint change) {
  uint64_t row = rowOf(partitionIndex);
  if (row != 0u) atomicAdd(RowRef(row).words[kOccupants], change);
}

/// Returns the flags that a write gives its slot.
uint judgeWrite() {
  uint magnitudes = 0u;
  bool anyNan = false;
  [[unroll]] for (uint word = 0u; word < 12u; ++word) {
    uint bits = wordAt(4u * word);
    anyNan = anyNan || isNan(bits);
    if (word % 4u != 3u) magnitudes |= bits << 1u;
  }
  uint flags = wordAt(kWriteFlagsOffset);
  uint mask = wordAt(kWriteMaskOffset);
  uint partitionIndex = wordAt(kWritePartitionOffset);
  bool hasBox = (flags & kExplicitBoxFlag) != 0u;
  uint broken = uint(mask > 0xFFu) | uint((flags & ~kDefinedInstanceFlags) != 0u) << 1u |
                uint((flags & kBothOpacityFlags) == kBothOpacityFlags) << 2u | uint(!isPartition(partitionIndex)) << 3u;
  uvec3 box = uvec3(0u);
  for (uint axis = 0u; axis < 3u && hasBox && broken < 16u; ++axis) {
    box = uvec3(axis, wordAt(kWriteBoxOffset + 4u * axis), wordAt(kWriteBoxOffset + 12u + 4u * axis));
    if (isNan(box.y) || isNan(box.z) || uintBitsToFloat(box.y) > uintBitsToFloat(box.z)) broken |= 16u;
  }
  for (; broken != 0u; broken &= broken - 1u) {
    uvec4 found = uvec4(kFaultWriteBox, box);
    if ((broken & 8u) != 0u) found = uvec4(kFaultWritePartition, partitionIndex, ARGUMENTS.partitions, 0u);
    if ((broken & 4u) != 0u) found = uvec4(kFaultWriteOpacity, flags, 0u, 0u);
    if ((broken & 2u) != 0u) found = uvec4(kFaultWriteFlags, flags, kDefinedInstanceFlags, 0u);
    if ((broken & 1u) != 0u) found = uvec4(kFaultWriteMask, mask, 0u, 0u);
    blame(found.x, found.y, found.z, found.w, 0u);
  }
  bool occupies = magnitudes != 0u && !anyNan && isPartition(partitionIndex);
  return kWritten | (occupies ? kOccupies : 0u) | (hasBox ? kHasBox | kUpdatable : 0u) | (occupies && (mask & 0xFFu) != 0u ? kVisible : 0u);
}

/// Returns whether there is a BLAS to assign.
bool judgeRecord(uint type, out Assignment given) {
  uint index = wordAt(type == kWrites ? kWriteSlotOffset : 0u);
  uint hitGroup = wordAt(type == kWrites ? kWriteHitGroupOffset : kUpdateHitGroupOffset);
  given = Assignment(uint64_t(0u), uint64_t(0u), index, type == kWrites ? judgeWrite() : 0u, 0u, type);
  if (type != kTranslations && hitGroup >> 24u != 0u) blame(type == kWrites ? kFaultWriteHitGroup : kFaultUpdateHitGroup, hitGroup, 0u);
  bool exists = type == kTranslations ? isPartition(index) : index < ARGUMENTS.slots;
  uint64_t row = exists ? rowOf(index) : uint64_t(0u);
  uint before = row != 0u ? mark(row, type == kTranslations ? kTranslationMark : kSlotMark, type) : 0u;
  bool repeats = (before >> type % 2u & 1u) != 0u;
  if (!exists || before != 0u) {
    uvec3 faults = !exists ? uvec3(kFaultWriteSlot, kFaultUpdateSlot, kFaultTranslationPartition)
                   : repeats ? uvec3(kFaultWrittenTwice, kFaultUpdatedTwice, kFaultTranslatedTwice)
                             : uvec3(kFaultWrittenAndUpdated);
    blame(faults[type], index, type == kTranslations ? ARGUMENTS.partitions : ARGUMENTS.slots);
  }
  if (type != kWrites) return false;
  given.address = loadAddress(currentRecordAddress + kWriteStructureOffset);
  if (given.address != 0u) given.flags |= kUpdatable;
  if (row == 0u || repeats) return true;
  given.row = row;
  uint partitionIndex = wordAt(kWritePartitionOffset);
  uvec4 old = loadAlignedQuad(row);
  uvec2 occupied = uvec2(old[kSlotLow], given.flags) & kOccupies;
  bool stays = occupied.x == occupied.y && old[kSlotPartition] == partitionIndex;
  [[dont_unroll]] for (uint i = 0u; i < 2u && PLAN.isSteady != 0u && !stays; ++i) {
    if (occupied[i] != 0u) addOccupant(i == 0u ? old[kSlotPartition] : partitionIndex, i == 0u ? kNone : 1u);
  }
  RowRef(row).words[kSlotPartition] = partitionIndex;
  return true;
}

void prepareUpdate(out Assignment given) {
  uint index = wordAt(0u);
  uint64_t row = index < ARGUMENTS.slots ? rowOf(index) : uint64_t(0u);
  uint flags = row != 0u ? RowRef(row).words[kSlotLow] % kStructureAlignment & ~kHoldsClusters : 0u;
  // A slot that this build also writes has been reported, and keeps what was written.
  if (row != 0u && (RowRef(row).words[kSlotMark] & 1u) != 0u) row = 0u;
  if (row != 0u && (flags & kUpdatable) == 0u) {
    bool uncertain = PLAN.sourceRow[kIsUncertain] != 0u;
    if (uncertain) noteGap(kGapHistory); else blame((flags & kWritten) != 0u ? kFaultUpdateOfEmpty : kFaultUpdateOfUnwritten, index, 0u);
  }
  given = Assignment(row, loadAddress(currentRecordAddress + kUpdateStructureOffset), index, flags, 0u, kUpdates);
}

/// Returns whether its BLAS needs another look.
bool survey(uint index, out Assignment kept) {
  uint64_t row = rowOf(index);
  if (row == 0u) return false;
  uvec4 slot = loadAlignedQuad(row);
  if (PLAN.isSteady == 0u && (slot[kSlotLow] & kOccupies) != 0u) {
    if (isPartition(slot[kSlotPartition])) {
      addOccupant(slot[kSlotPartition], 1u);
    } else {
      blame(kFaultPartitionDropped, index, slot[kSlotPartition], ARGUMENTS.partitions, 0u);
      atomicAnd(RowRef(row).words[kSlotLow], ~kOccupies);
    }
  }
  uint64_t address = packUint2x32(uvec2(slot[kSlotLow] & ~(kStructureAlignment - 1u), slot[kSlotHigh]));
  kept = Assignment(row, address, index, slot[kSlotLow] % kStructureAlignment, slot[kSlotOrigin], kArgumentTypes);
  bool isNamed = (RowRef(row).words[kSlotMark] & ~3u) == VIEW.serial << 2u;
  return PLAN.isDisturbed != 0u && !isNamed && kept.origin != 0u && (kept.flags & kVisible) != 0u;
}

/// A KHR structure's address need not be that of its storage.
bool isOrdinary(Occupant found, uint64_t address) {
  bool isStorage = found.state == kFoundObject && kindOf(found.entry) == kKindOrdinary;
  bool elsewhere = (found.state == kFoundInside && kindOf(found.entry) == kKindOrdinary) || (found.state == kFoundNoMemory && found.ownKind == kNone);
  return isStorage || (elsewhere && findRange(address, 1u, kRangeOrdinary, 0u, kAnyTime).fit != kFitNone);
}

/// Sets the origin, and adds kHoldsClusters.
void judgeStructure(inout Assignment given) {
  bool kept = given.type == kArgumentTypes;
  uint subject = kept ? kKeptStructure : given.type == kWrites ? kWrittenStructure : kUpdatedStructure;
  uint index = kept ? given.slot : currentRecord;
  Occupant found = examine(given.address, kKindBottomLevel, 1u);
  bool clusters = isIntact(found, kKindBottomLevel);
  bool ordinary = isOrdinary(found, given.address);
  bool isTopLevel = ordinary && found.state != kFoundNoMemory && traitsOf(found.entry) == kIsTopLevel;
  uint known = given.origin;
  given.origin = 0u;
  if (!clusters && !ordinary) {
    uint invalid = given.type == kWrites ? kFaultWriteStructureInvalid : kFaultUpdateStructureInvalid;
    blameOccupant(found, subject, index, given.address, kept ? kFaultKeptGone : invalid, kept ? kFaultKeptStale : kFaultSlotNotBottomLevel,
                  kFaultObjectMissing);
    return;
  }
  bool rebuilt = kept && found.entry.origin != known && (given.flags & kHasBox) == 0u;
  if (isTopLevel || rebuilt || !isAligned(given.address, kStructureAlignment)) {
    blame(isTopLevel ? kFaultSlotTopLevel : rebuilt ? kFaultKeptRebuilt : kFaultSlotAlignment, packSubject(subject, index, 0u, 0u),
          given.address, kStructureAlignment, 0u);
    if (!rebuilt || isTopLevel) return;
  }
  if (found.state == kFoundNoMemory) return;
  given.origin = found.entry.origin;
  if (!kept && (given.flags & kHasBox) != 0u) noteGap(kGapSlotBounds);
  if (!kept) touch(subject, index, 0u, found.start, max(found.entry.size, 1u), false, writerOf(found.entry));
  if (!clusters || (given.flags & kVisible) == 0u) return;
  given.flags |= kHoldsClusters;
  queueMembers(found, given.slot, given.type, VIEW.serial);
}

void assign(Assignment given) {
  given.flags &= ~kHoldsClusters;
  if (given.address != 0u) judgeStructure(given);
  if (given.row == 0u) return;
  uvec2 address = unpackUint2x32(given.origin != 0u ? given.address : uint64_t(0u));
  uint before = atomicExchange(RowRef(given.row).words[kSlotLow], address.x | given.flags);
  RowRef(given.row).words[kSlotHigh] = address.y;
  RowRef(given.row).words[kSlotOrigin] = given.origin;
  clustersAdded += int((given.flags & kHoldsClusters) != 0u) - int((before & kHoldsClusters) != 0u);
}

/// Returns whether there is a BLAS to judge.
bool prepare(uint job, out Assignment given) {
  if (kVariant == kRecordPass) {
    uint type = 0u;
    for (; type < kTranslations && job >= PLAN.counts[type]; ++type) job -= PLAN.counts[type];
    enterRecord(type, job);
    return judgeRecord(type, given);
  }
  leaveRecord();
  if (job >= PLAN.counts[kUpdates]) return survey(job - PLAN.counts[kUpdates], given);
  enterRecord(kUpdates, job);
  prepareUpdate(given);
  return true;
}

void main() {
  uint jobs = 0u;
  if (startLedgerPass()) {
    bool surveys = PLAN.scale != 0u && (PLAN.isSteady == 0u || PLAN.isDisturbed != 0u);
    jobs = PLAN.counts[kUpdates] + (kVariant == kRecordPass ? PLAN.counts[kWrites] + PLAN.counts[kTranslations] : surveys ? ARGUMENTS.slots : 0u);
  }
  uvec2 share = groupShareOf(jobs);
  for (uint first = share.x; first < share.y; first += min(kGroupSize, share.y - first)) {
    beginItems();
    Assignment given;
    if (laneIndex() < jobs - first && prepare(first + laneIndex(), given)) assign(given);
    endItems();
  }
  if (clustersAdded != 0) atomicAdd(WORK.counters[kClusterSlotsAdded], uint(clustersAdded));
  flushGroup();
}
