// What every checking pass starts from: its command, safe access to the program's memory, and a way to report.
#include "gpu/pass.glsl"
#include "gpu/address_table.glsl"
#include "schema/records.glsl"
#include "validation/engine/protocol.h"

// Each structure has a cached view, for what earlier passes wrote, and a coherent one, for what this pass writes.
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer CommandRef { Command value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer LiveCommandRef { Command value; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer ContextRef { Context value; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer EarlierWorkRef { Work value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer WorkRef { Work value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer ProgressRef { Progress value; };

uint64_t commandAddress;
uint64_t contextAddress;
uint64_t workAddress;

#define COMMAND CommandRef(commandAddress).value
#define LIVE_COMMAND LiveCommandRef(commandAddress).value
#define CONTEXT ContextRef(contextAddress).value
#define EARLIER_WORK EarlierWorkRef(workAddress).value
#define WORK WorkRef(workAddress).value
#define PROGRESS ProgressRef(COMMAND.progress).value

// The record that this thread's findings are about.
uint currentRecord = kNoRecord;
uint currentClusterId = kNoRecord;
uint64_t currentRecordAddress = 0u;

uint sparseEditsSeen;

// Gathered for the workgroup first, so that a million records make only thousands of device-wide atomics.
shared uint groupGaps[kDeviceGapCount];
shared uint groupTotals[4];
shared bool groupIsIdle;

/// Returns false if the pass must do nothing. All of a workgroup gets the same answer.
bool startGroup() {
  commandAddress = uniformArgumentAddress();
  contextAddress = COMMAND.context;
  // An idle command may have no Work, and llvmpipe reads it all the same.
  workAddress = COMMAND.work != 0u ? COMMAND.work : CONTEXT.ledger;
  if (laneIndex() < kDeviceGapCount) groupGaps[laneIndex()] = 0u;
  if (laneIndex() < 4u) groupTotals[laneIndex()] = 0u;
  if (laneIndex() == 0u) groupIsIdle = LIVE_COMMAND.idle != 0u;
  barrier();
  return !groupIsIdle;
}

/// For every pass but the first. False if nothing can be checked.
bool startPass() {
  if (!startGroup()) return false;
  table = EARLIER_WORK.table;
  sparseEditsSeen = EARLIER_WORK.sparseEdits;
  return table != 0u;
}

void noteGaps(uint gap, uint count) { atomicAdd(groupGaps[gap], count); }
void noteGap(uint gap) { noteGaps(gap, 1u); }

void addToTotal(uint which, uint64_t value) {
  uint before = atomicAdd(groupTotals[2u * which], uint(value));
  uint high = uint((value & kNone) + before >> 32u) + uint(value >> 32u);
  if (high != 0u) atomicAdd(groupTotals[2u * which + 1u], high);
}

uint64_t total(uint which) { return packUint2x32(uvec2(WORK.totals[2u * which], WORK.totals[2u * which + 1u])); }

void flushGroup() {
  barrier();
  uint lane = laneIndex();
  if (lane < kDeviceGapCount && groupGaps[lane] != 0u) atomicAdd(WORK.gaps[lane], groupGaps[lane]);
  if (lane < 2u && (groupTotals[2u * lane] | groupTotals[2u * lane + 1u]) != 0u) {
    uint low = groupTotals[2u * lane];
    uint high = groupTotals[2u * lane + 1u] + uint(atomicAdd(WORK.totals[2u * lane], low) > ~low);
    if (high != 0u) atomicAdd(WORK.totals[2u * lane + 1u], high);
  }
}

void blame(uint fault, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) {
  uint ticket = atomicAdd(WORK.counts[fault], 1u);
  if (ticket >= kSamplesPerFault) return;
  WORK.samples[fault * kSamplesPerFault + ticket] =
      Sample(uint64_t[](first, second, third, fourth), currentRecordAddress, packUint2x32(uvec2(currentRecord, currentClusterId)));
  WORK.findings = 1u;
}

void blame(uint fault, uint64_t value, uint64_t limit) { blame(fault, value, limit, 0u, 0u); }

RangeMatch inspectAsOf(uint64_t address, uint64_t bytes, uint64_t untouched, uint usage, uint bornBy) {
  RangeMatch match = findMemory(address, bytes, untouched, usage, bornBy);
  if (match.fit == kFitUnbound) {
    // The host may have been changing residency during the search.
    uint edits = TableRootRef(CONTEXT.tableRoot).root.sparseEdits;
    if (edits != sparseEditsSeen || edits % 2u != 0u) match.fit = kFitUndecided;
  }
  if (match.fit == kFitUndecided) noteGap(kGapUnreadable);
  return match;
}

/// Nothing of the program's is read until this has returned kFitGood for it.
RangeMatch inspect(uint64_t address, uint64_t bytes, uint64_t untouched, uint usage) {
  return inspectAsOf(address, bytes, untouched, usage, kAnyTime);
}

struct Stretch {
  uint64_t start;
  uint64_t bytes;
};

const Stretch kNowhere = Stretch(0ul, 0ul);

bool holds(Stretch stretch, uint64_t address, uint64_t bytes) {
  return address - stretch.start < stretch.bytes && bytes <= stretch.bytes - (address - stretch.start);
}

/// Whether all of the match's room can be read.
bool isSolid(RangeMatch match) { return match.fit == kFitGood && (match.flags & (kRangeBuffer | kRangeSparse)) == kRangeBuffer; }

/// Reports a range that inspect() rejected, and returns whether it can be read.
bool judgeRange(RangeMatch match, uint subject, uint index, uint usage, uint64_t address, uint64_t bytes,
                uint invalidFault, uint shortFault) {
  if (match.fit < kFitUndecided) {
    blame(match.fit == kFitTooShort ? shortFault : invalidFault, packSubject(subject, index, match.fit, usage), address,
          bytes, match.room);
  }
  return match.fit == kFitGood;
}

/// For judgeRange(), when the range is an array.
RangeMatch asArray(RangeMatch match, uint stride, uint elementBytes) {
  match.room = packRoom(match.room, stride, elementBytes);
  return match;
}

void leaveRecord() {
  currentRecord = kNoRecord;
  currentClusterId = kNoRecord;
}

#include "validation/engine/touching.glsl"

shared uint64_t groupTable;

/// For the whole of a command's first pass, which is one workgroup. False if nothing can be checked.
bool beginCommand() {
  bool runs = startGroup();
  uint lane = laneIndex();
  if (lane == 0u) groupTable = enterTable(TableRootRef(CONTEXT.tableRoot));
  // On a lane that runs beside the first, not after it.
  if (lane == kGroupSize - 1u) {
    uint executions = atomicAdd(LIVE_COMMAND.sums.started, 1u) + 1u;
    PROGRESS.started = executions;
    if (runs) beginFootprint(executions);
  }
  if (runs) {
    for (uint fault = lane; fault < kDeviceFaultCount; fault += kGroupSize) WORK.counts[fault] = 0u;
    if (lane < kDeviceGapCount) WORK.gaps[lane] = 0u;
    if (lane < 4u) WORK.totals[lane] = 0u;
    if (lane < WORK.counters.length()) WORK.counters[lane] = 0u;
    if (lane == 0u) WORK.itemCount = WORK.findings = WORK.fatal = WORK.itemCapacity = 0u;
  }
  groupMemoryBarrier();
  barrier();
  table = groupTable;
  sparseEditsSeen = TableRootRef(CONTEXT.tableRoot).root.sparseEdits;
  if (runs && lane == 0u) {
    WORK.table = table;
    WORK.sparseEdits = sparseEditsSeen;
    WORK.salt += 0x9E3779B1u;
    if (table == 0u) noteGap(kGapUnreadable);
  }
  return runs && table != 0u;
}

/// The scratch memory that the command may use, for its first pass to share out.
uint64_t scratchOf(out uint64_t bytes) {
  bytes = LIVE_COMMAND.scratchBytes;
  memoryBarrierBuffer();
  return LIVE_COMMAND.scratch;
}
