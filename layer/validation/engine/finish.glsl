// The end of a command's checks before the build, and of those after it. Whichever workgroup finishes last does
// this, which saves a dispatch and a barrier each time.

layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer RingRef { FindingRing value; };

const uint kBeforeBuild = 0u;
const uint kAfterBuild = 1u;

shared bool groupIsLast;
shared uint groupFatal;
shared uint groupExcerpt;

/// Counting modulo the grid picks one group for each execution, even when two executions interleave.
bool isLastGroup(uint stage) {
  flushGroup();
  groupMemoryBarrier();
  barrier();
  if (laneIndex() == 0u) {
    memoryBarrierBuffer();
    groupIsLast = (atomicAdd(LIVE_COMMAND.groupsDone[stage], 1u) + 1u) % groupCount() == 0u;
    if (groupIsLast) {
      atomicAdd(LIVE_COMMAND.groupsDone[stage], 0u - groupCount());
      groupIsIdle = LIVE_COMMAND.idle != 0u;
      groupFatal = groupExcerpt = 0u;
      memoryBarrierBuffer();
    }
  }
  barrier();
  return groupIsLast;
}

/// For the whole of the last workgroup, before publishFindings(). The bytes must be readable.
void saveExcerpt(uint64_t address, uint64_t bytes) {
  RingRef ring = RingRef(CONTEXT.findingRing);
  uint count = uint(min(bytes / 4u, uint64_t(kExcerptWords)));
  groupMemoryBarrier();
  barrier();
  if (laneIndex() == 0u && !groupIsIdle && WORK.findings != 0u && count != 0u) {
    groupExcerpt = atomicAdd(ring.value.excerptsTaken, 1u) % kExcerptTickets + 1u;
    ring.value.excerpts[groupExcerpt % kRingExcerpts].ticket = groupExcerpt;
    ring.value.excerpts[groupExcerpt % kRingExcerpts].address = address;
    ring.value.excerpts[groupExcerpt % kRingExcerpts].count = count;
    memoryBarrierBuffer();
  }
  barrier();
  if (groupExcerpt == 0u) return;
  [[dont_unroll]] for (uint i = laneIndex(); i < count; i += kGroupSize) {
    ring.value.excerpts[groupExcerpt % kRingExcerpts].words[i] = loadWord(element(address, i, 4u));
  }
  memoryBarrierBuffer();
}

void publishFault(uint fault, uint count, bool dropped) {
  RingRef ring = RingRef(CONTEXT.findingRing);
  uint samples = min(count, kSamplesPerFault);
  atomicAdd(LIVE_COMMAND.sums.findings, count);
  if (ring.value.reserved - ring.value.consumed >= kRingFindings - kRingMargin) {
    atomicAdd(WORK.gaps[kGapOverflow], count);
    return;
  }
  uint first = atomicAdd(ring.value.reserved, samples);
  [[dont_unroll]] for (uint i = 0u; i < samples; ++i) {
    Sample kept = WORK.samples[fault * kSamplesPerFault + i];
    uvec2 whose = unpackUint2x32(kept.recordAndClusterId);
    // In record order, with the count on the last.
    uint rank = 0u;
    [[dont_unroll]] for (uint j = 0u; j < samples; ++j) {
      uint other = uint(WORK.samples[fault * kSamplesPerFault + j].recordAndClusterId);
      rank += uint(other < whose.x || (other == whose.x && j < i));
    }
    DeviceFinding finding =
        DeviceFinding(kept.values, kept.recordAddress, fault | groupExcerpt << kFaultBits | (dropped ? kBuildDropped : 0u),
                      COMMAND.number, whose.x, whose.y, rank == samples - 1u ? count - samples : 0u, 0u);
    finding.seal = sealOf(finding, first + rank);
    ring.value.findings[(first + rank) % kRingFindings] = finding;
  }
}

/// For the whole of the last workgroup. `alsoFatal` is a fault that counts as fatal this once, or kNone.
void publishFindings(bool drops, uint alsoFatal, bool templates) {
  groupMemoryBarrier();
  barrier();
  bool any = !groupIsIdle && WORK.findings != 0u;
  [[dont_unroll]] for (uint fault = laneIndex(); any && fault < kDeviceFaultCount; fault += kGroupSize) {
    uint count = WORK.counts[fault];
    bool fatal = (CONTEXT.fatalFaults[(templates ? kFaultWords : 0u) + fault / 32u] >> (fault % 32u) & 1u) != 0u;
    fatal = fatal || fault == alsoFatal;
    if (count == 0u) continue;
    if (fatal) groupFatal = 1u;
    publishFault(fault, count, drops && fatal);
    WORK.counts[fault] = 0u;
    memoryBarrierBuffer();
  }
  barrier();
  if (any && laneIndex() == 0u) {
    PROGRESS.findings = LIVE_COMMAND.sums.findings;
    memoryBarrierBuffer();
  }
}

/// For the first lane of the last workgroup, after publishFindings().
void markChecked() {
  if (!groupIsIdle) WORK.findings = 0u;
  PROGRESS.checked = atomicAdd(LIVE_COMMAND.sums.checked, 1u) + 1u;
}

void finishCommand() {
  publishFindings(false, kNone, false);
  uint lane = laneIndex();
  if (lane < kDeviceGapCount && !groupIsIdle && WORK.gaps[lane] != 0u) {
    PROGRESS.gaps[lane] = atomicAdd(LIVE_COMMAND.sums.gaps[lane], WORK.gaps[lane]) + WORK.gaps[lane];
    memoryBarrierBuffer();
  }
  if (lane == kGroupSize - 1u && !groupIsIdle) endFootprint();
  if (lane == 0u) leaveTable(TableRootRef(CONTEXT.tableRoot));
  barrier();
  // The host takes this to mean that everything above can be read.
  if (lane == 0u) PROGRESS.finished = atomicAdd(LIVE_COMMAND.sums.finished, 1u) + 1u;
}
