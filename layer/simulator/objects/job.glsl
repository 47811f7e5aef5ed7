// What every pass of the simulator starts from. No address is touched until canAccess() has approved it.
#include "gpu/pass.glsl"
#include "gpu/address_table.glsl"
#include "schema/records.glsl"
#include "simulator/objects/job.h"

layout(buffer_reference, std430, buffer_reference_align = 16) buffer JobRef { Job value; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer StatusRef { DeviceStatus value; };

#define JOB JobRef(argumentAddress()).value

bool isMapped(uint64_t address, uint64_t bytes) {
  if (table == 0u) return false;
  // "Undecided" is a range whose unbinding is queued: its memory is still there for work that was ordered before.
  if (findMemory(address, bytes, 0u, 0u, kAnyTime).fit >= kFitUndecided) return true;
  StatusRef(JOB.status).value.faultAddress = address;
  return false;
}

bool canAccess(uint64_t address, uint64_t bytes) { return isAligned(address, 4u) && isMapped(address, bytes); }

uint64_t entryAddress(uint record) {
  return element(JOB.resolved[kScratchData] + entriesOffset(JOB.maxCount), record, kEntryBytes);
}

uint64_t blockAddress(uint block) { return element(JOB.resolved[kScratchData], block, 8u); }
