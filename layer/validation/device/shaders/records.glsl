// What the record passes of all six operations share: destinations, and the verdict once every record is done.
#include "validation/device/shaders/check.glsl"
#include "validation/device/shaders/history.glsl"
#include "validation/device/shaders/set.glsl"
#include "validation/device/shaders/finish.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) buffer MovedRef { MovedObject value; };

const uint kPrimitiveTotal = 0u;  // For a move: bytes.
const uint kVertexTotal = 1u;

bool hasRecords() { return RESOLVED.address[kRecordArray] != 0u; }
bool keepsFacts(uint index) { return index < COMMAND.recordCapacity && RESOLVED.health != kLedgerLost; }
MovedRef movedObject(uint index) { return MovedRef(element(COMMAND.perRecord, index, 40u)); }

uint64_t destinationOf(uint index) {
  return loadAddress(RESOLVED.address[kAddressArray] + index * operation.addressStride);
}

void saveFactsPosition(uint index, uint position) {
  if (index < COMMAND.recordCapacity) storeWord(element(COMMAND.perRecord, index, 4u), position);
}

/// Zeroes the stand-in arrays, so that a driver that writes nothing to them is not taken to have written junk.
void clearOwnOutputs(uint index) {
  if (COMMAND.ownAddresses != 0u) Pair(element(COMMAND.ownAddresses, index, 8u)).value = uvec2(0u);
  if (COMMAND.ownSizes != 0u) storeWord(element(COMMAND.ownSizes, index, 4u), 0u);
}

void noteOrder(uint index) {
  bool hasDestinations = operation.mode == kModeExplicit && RESOLVED.address[kAddressArray] != 0u;
  if (hasDestinations && index != 0u && destinationOf(index) <= destinationOf(index - 1u)) groupIsUnordered = true;
}

Set destinationSet(uint count) {
  return Set(COMMAND.destinationSet, setSize(COMMAND.destinationWords, count), count, RESOLVED.address[kAddressArray],
             operation.addressStride);
}

void judgeAgainstScratch(uint index, uint64_t destination, uint bytes) {
  uint64_t scratch = RESOLVED.address[kScratchData];
  if (scratch == 0u || !overlaps(destination, bytes, scratch, operation.scratchBytes)) return;
  uint fault = destination >= scratch ? kFaultDestinationInScratch : kFaultAddressesInScratch;
  blame(fault, packSubject(kDestination, index, 0u, 0u), destination, bytes, scratch);
}

/// Before the build only a move's size is known. The others pass 1, and are judged again at their real size.
void judgeDestination(uint index, uint count, uint bytes) {
  if (operation.mode != kModeExplicit || RESOLVED.address[kAddressArray] == 0u) return;
  uint64_t destination = destinationOf(index);
  RangeMatch match = inspect(destination, bytes, 0u, kUsageObjectStorage);
  judgeRange(match, kDestination, index, kUsageObjectStorage, destination, bytes, kFaultDestinationInvalid,
             kFaultDestinationRoom);
  if (match.fit < kFitUndecided) return;
  if (!isAligned(destination, operation.alignment)) {
    blame(alignmentFault(operation.op, kFaultDestinationAlignment), packSubject(kDestination, index, 0u, 0u),
          destination, operation.alignment, 0u);
  }
  judgeAgainstScratch(index, destination, bytes);
  judgeUnique(destinationSet(count), index, destination, kDestination, kFaultDestinationRepeated);
}

/// A count may break the device's limit or the input's, and is reported once.
void judgeCount(uint value, uint limit, uint limitFault, uint declared, uint declaredFault) {
  if (value > min(limit, declared)) {
    blame(value > limit ? limitFault : declaredFault, value, value > limit ? limit : declared);
  }
}

/// For the first lane of the last workgroup.
void judgeTriangleTotals() {
  leaveRecord();
  if (total(kPrimitiveTotal) > operation.maxTotalPrimitives) {
    blame(kFaultTotalTriangles, total(kPrimitiveTotal), operation.maxTotalPrimitives);
  }
  if (total(kVertexTotal) > operation.maxTotalVertices) {
    blame(kFaultTotalVertices, total(kVertexTotal), operation.maxTotalVertices);
  }
}

bool judgesTotals() { return laneIndex() == 0u && !groupIsContended; }
