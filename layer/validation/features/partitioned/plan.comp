#version 460
#extension GL_GOOGLE_include_directive : require
// A partitioned build's first pass: reads its list of operations, and finds its source.
#define LEDGER_BEGINS_HERE
#include "validation/features/partitioned/build.glsl"

shared uint groupUsable;
shared uint groupOperations;
shared uint groupFirst[kArgumentTypes];

uint64_t entryAt(uint index) { return element(ARGUMENTS.address[kList], index, kListEntryBytes); }

void touchOperand(uint slot, uint subject, uint64_t address, uint64_t extent, bool writes) {
  if (COMMAND.footprint == 0u) return;
  claimTouch(kFirstOperandTouch + slot, Touch(address, extent, subject | (writes ? kTouchWrites : 0u), kNoRecord, 0u, 0u));
}

/// For memory that the build reads.
void judgeAgainstOutputs(uint subject, uint index, uint64_t address, uint64_t bytes, uint stride, uint elementBytes) {
  [[dont_unroll]] for (uint member = kDestinationData; member <= kOwnScratch; ++member) {
    if (touches(address, bytes, stride, elementBytes, ARGUMENTS.address[member], ARGUMENTS.bytes[member])) {
      blame(member == kOwnScratch ? kFaultArgumentsInScratch : kFaultArgumentsInDestination, packSubject(subject, index, 0u, 0u),
            address, bytes, ARGUMENTS.address[member]);
    }
  }
}

/// The host has judged these, but their memory may have gone since.
void judgeMember(uint member) {
  uint64_t address = ARGUMENTS.address[member];
  uint64_t bytes = member == kList ? uint64_t(groupOperations) * kListEntryBytes : ARGUMENTS.bytes[member];
  if (ARGUMENTS.bytes[member] == 0u || bytes == 0u) return;
  RangeMatch memory = inspect(address, bytes, 0u, 0u);
  uint fault = memberFault(member, memory.fit);
  if (!judgeRange(asArray(memory, kListEntryBytes, member == kList ? kListEntryBytes : 0u), subjectOfMember(member), 0u, 0u,
                  address, bytes, fault, fault)) return;
  atomicOr(groupUsable, 1u << member);
  if (member == kListCount) groupOperations = loadWord(address);
  if (member >= kList) judgeAgainstOutputs(subjectOfMember(member), 0u, address, bytes, 0u, 0u);
  if (member != kSourceData) touchOperand(member, subjectOfMember(member), address, bytes, member <= kOwnScratch);
}

void judgeArguments(uint type) {
  uint index = groupFirst[type];
  uint count = index != kNone ? loadWord(entryAt(index) + kArgCountOffset) : 0u;
  LIVE_PLAN.counts[type] = 0u;
  if (count == 0u) return;
  uint64_t address = loadAddress(entryAt(index) + kArgDataOffset);
  uint stride = loadWord(entryAt(index) + kArgStrideOffset);
  uint each = argumentBytes(type);
  if (stride == 0u) stride = each;
  uint64_t bytes = arrayBytes(count, stride, each);
  uint64_t subject = packSubject(kArgumentData, index, 0u, 0u);
  if (stride < each) blame(kFaultArgumentsStride, index, stride, each, 0u);
  RangeMatch memory = inspect(address, bytes, 0u, 0u);
  bool readable = judgeRange(asArray(memory, stride, each), kArgumentData, index, 0u, address, bytes, kFaultStartAddressInvalid,
                             kFaultArgumentsRoom) && stride >= each;
  uint alignment = type == kTranslations ? 4u : 8u;
  if (readable && !isAligned(address | stride, alignment)) blame(kFaultArgumentsAlignment, subject, address, stride, alignment);
  if (!readable || !isAligned(address | stride, 4u)) {
    atomicAdd(LIVE_PLAN.unreadable, min(count, kNone / 4u));
    noteGap(kGapSkipped);
    return;
  }
  judgeAgainstOutputs(kArgumentData, index, address, bytes, stride, each);
  touchOperand(kMemberCount + type, kArgumentData | index << kTouchIndexShift, address,
               stride >> 16u != 0u ? each : packRoom(bytes, stride, each), false);
  LIVE_PLAN.arguments[type] = address;
  LIVE_PLAN.strides[type] = stride;
  LIVE_PLAN.counts[type] = count;
}

/// Returns whether the ledger has the source's rows.
bool findSource() {
  uint64_t source = ARGUMENTS.address[kSourceData];
  Occupant found = examine(source, kKindBottomLevel, 1u);
  if (!isIntact(found, kKindPartitioned)) {
    blameOccupant(found, kPartitionedSource, 0u, source, kFaultPartitionedSourceInvalid, kFaultSourceNotPartitioned, kFaultSourceNeverBuilt);
    return false;
  }
  bool sound = true;
  // The host has seen to a source that starts inside either.
  [[dont_unroll]] for (uint member = kDestinationData; member <= kOwnScratch; ++member) {
    uint64_t other = ARGUMENTS.address[member];
    if (source >= other || source == ARGUMENTS.address[kDestinationData] || !overlaps(source, found.entry.size, other, ARGUMENTS.bytes[member])) continue;
    blame(member == kOwnScratch ? kFaultSourceInScratch : kFaultSourceInDestination, source, found.entry.size, other, 0u);
    sound = false;
  }
  if (source != ARGUMENTS.address[kDestinationData]) touchOperand(kSourceData, kPartitionedSource, source, found.entry.size, false);
  uint64_t first = scaleOf(found.entry) != 0u ? placeOfUnit(source, scaleOf(found.entry), 0u, false) : uint64_t(0u);
  if (first == 0u || isInDoubt(source, found.entry.clock)) {
    noteGap(kGapHistory);
    return false;
  }
  for (uint word = 0u; word < 8u; ++word) LIVE_PLAN.sourceRow[word] = RowRef(first).words[word];
  LIVE_PLAN.sourceScale = scaleOf(found.entry);
  return sound;
}

void makePlan() {
  uint64_t source = ARGUMENTS.address[kSourceData];
  uint64_t destination = ARGUMENTS.address[kDestinationData];
  bool inherits = (groupUsable >> kSourceData & 1u) != 0u && findSource();
  if (!inherits) {
    for (uint word = 0u; word < 8u; ++word) LIVE_PLAN.sourceRow[word] = word == kIsUncertain ? uint(source != 0u) : 0u;
  }
  bool counted = (groupUsable >> kListCount & 1u) != 0u;
  if (source != 0u && counted && groupOperations == 0u) blame(kFaultSourceWithoutOperations, ARGUMENTS.address[kListCount], 0u);
  bool followed = counted && (groupOperations == 0u || (groupUsable >> kList & 1u) != 0u);
  if (!followed) noteGap(kGapSkipped);
  if (!followed || LIVE_PLAN.unreadable != 0u) LIVE_PLAN.sourceRow[kIsUncertain] = 1u;

  bool placed = (groupUsable >> kDestinationData & 1u) != 0u;
  uint scale = placed && rowCount() < kMostUnits / kRowUnits ? scaleFor(destination, ARGUMENTS.bytes[kDestinationData], kRowUnits * (rowCount() + 1u)) : 0u;
  if (scale == 0u) noteGap(placed ? kGapOverflow : kGapSkipped);
  uint death = max(max(VIEW.clusterDeath, VIEW.bottomLevelDeath), ROOT.ordinaryDeath);
  LIVE_PLAN.scale = scale;
  LIVE_PLAN.source = inherits ? source : uint64_t(0u);
  LIVE_PLAN.sourceSlots = LIVE_PLAN.sourceRow[kOwnSlots];
  LIVE_PLAN.isSteady = uint(inherits && source == destination && scale == LIVE_PLAN.sourceScale &&
                            LIVE_PLAN.sourceRow[kOwnSlots] == ARGUMENTS.slots && LIVE_PLAN.sourceRow[kOwnPartitions] == ARGUMENTS.partitions);
  LIVE_PLAN.isDisturbed = uint(inherits && (death > LIVE_PLAN.sourceRow[kLookedAt] || VIEW.lastRelease > LIVE_PLAN.sourceRow[kClockThen]));
  LIVE_PLAN.usable = groupUsable;
  LIVE_PLAN.operations = groupOperations;
  LIVE_PLAN.findingsBefore = LIVE_COMMAND.sums.findings;
  LIVE_PLAN.capture = kNone;

  uint records = LIVE_PLAN.counts[kWrites] + LIVE_PLAN.counts[kUpdates] + LIVE_PLAN.counts[kTranslations];
  sampleFrom(max(LIVE_PLAN.counts[kWrites], LIVE_PLAN.counts[kUpdates]));
  PROGRESS.count = records;
  PROGRESS.records = atomicAdd(LIVE_COMMAND.sums.records, records) + records;
}

void main() {
  uint lane = laneIndex();
  if (lane == 0u) groupUsable = groupOperations = 0u;
  if (lane < kArgumentTypes) groupFirst[lane] = kNone;
  bool runs = beginCommand();
  ledgerAddress = CONTEXT.ledger;
  if (runs && lane == kGroupSize - 1u) beginLedgerWithItems();
  if (runs && lane == 0u) LIVE_PLAN.unreadable = 0u;
  // The list's extent depends on its count.
  [[dont_unroll]] for (uint round = 0u; round < 2u; ++round) {
    if (runs && lane < kMemberCount && (lane == kList) == (round == 1u)) judgeMember(lane);
    groupMemoryBarrier();
    barrier();
  }
  // A list longer than this has already shown a fault.
  bool listed = (groupUsable >> kList & 1u) != 0u && lane < groupOperations;
  uint type = listed ? loadWord(entryAt(lane)) : 0u;
  if (listed && type < kArgumentTypes) atomicMin(groupFirst[type], lane);
  barrier();
  if (listed && (type >= kArgumentTypes || groupFirst[type] != lane)) {
    blame(type >= kArgumentTypes ? kFaultListType : kFaultListRepeats, lane, type, groupFirst[min(type, kTranslations)], 0u);
    LIVE_PLAN.unreadable = 1u;
  }
  groupMemoryBarrier();
  barrier();
  if (runs && lane < kArgumentTypes) judgeArguments(lane);
  groupMemoryBarrier();
  barrier();
  if (lane == 0u) {
    // The build must get a count even when the layer can check nothing. It would read the same word itself.
    bool unseen = !runs && CONTEXT.dropsInvalidBuilds != 0u && ARGUMENTS.fatalOnHost == 0u;
    LIVE_ARGUMENTS.liveCount = unseen ? loadWord(ARGUMENTS.address[kListCount]) : groupOperations;
    granuleShift = EARLIER_ROOT.granuleShift;
    blockCapacity = ROOT.capacity;
    if (runs) makePlan();
  }
  flushGroup();
}
