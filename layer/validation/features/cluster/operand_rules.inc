// The rules for a command's six addresses, as C++ member functions and as GLSL. The host applies them to what it can
// see when the command is recorded, and a shader to everything when it executes.
//
// The includer supplies operand_shapes.inc, inspect(address, bytes, untouched, usage) and
// blameOperand(aspect, fault, subject, first, second, third).

/// What can be done with an operand.
struct Verdict {
  uint64_t bytes;  // Of its extent that lie in its buffer.
  uint32_t flags;
  bool usable;
};

uint32_t usageOf(uint32_t operand) {
  if (operand == kImplicitData) return kUsageObjectStorage;
  if (operand == kScratchData || operand == kAddressArray) return kUsageStorage;
  return operand == kSizeArray ? 0u : kUsageBuildInput;
}

uint32_t usageFault(uint32_t operand) {
  if (operand == kImplicitData) return kFaultImplicitUsage;
  if (operand == kScratchData) return kFaultScratchUsage;
  return operand == kAddressArray  ? kFaultAddressesUsage
         : operand == kRecordArray ? kFaultRecordsUsage
                                   : kFaultCountUsage;
}

/// The rule that an unusable address breaks. `given` is false for an address that came out of a pointer slot.
uint32_t addressFault(uint32_t operand, uint32_t fit, bool given) {
  const bool tooShort = fit == kFitTooShort;
  const bool missing = fit == kFitNull || !given;
  switch (operand) {
    case kImplicitData:
      if (tooShort) return kFaultImplicitRoom;
      return missing ? kFaultImplicitMissing : kFaultImplicitInvalid;
    case kScratchData:
      if (hasTrait(kMoveScratchInUpdateSize) && (tooShort || fit == kFitNull)) return kFaultMoveScratchRoom;
      if (tooShort) return kFaultScratchRoom;
      return missing ? kFaultScratchMissing : kFaultScratchInvalid;
    case kAddressArray:
      if (tooShort) return kFaultAddressesRoom;
      return isRequired(operand) ? kFaultAddressesMissing : kFaultAddressesInvalid;
    case kSizeArray:
      if (tooShort) return kFaultSizesRoom;
      return isRequired(operand) ? kFaultSizesMissing : kFaultSizesInvalid;
    case kRecordArray:
      if (tooShort) return kFaultRecordsRoom;
      return fit == kFitNull ? kFaultRecordsMissing : kFaultRecordsInvalid;
    default: return kFaultCountInvalid;
  }
}

uint32_t subjectOf(uint32_t operand) { return isIndirect(operand) ? operand | kThroughSlot : operand; }

/// A pointer slot need only be readable.
bool judgeSlot(uint32_t operand) {
  const uint64_t slot = operation.address[operand];
  const RangeMatch match = inspect(slot, 8u, 0u, 0u);
  if (match.fit < kFitUndecided) {
    blameOperand(kBlamedForAddress, addressFault(operand, kFitNone, true), packSubject(operand, 0u, match.fit, 0u),
                 slot, 8u, match.room);
  } else if ((slot & 3u) != 0u) {
    blameOperand(kBlamedForAddress, kFaultArrayAlignment, operand, slot, 8u, 0u);
    return false;
  }
  return match.fit == kFitGood;
}

bool judgeStride(uint32_t operand) {
  const uint32_t least = elementBytes(operand);
  if (least == 0u || strideOf(operand) >= least) return true;
  const uint32_t fault = operand == kAddressArray ? kFaultAddressesStride
                         : operand == kSizeArray  ? kFaultSizesStride
                                                  : kFaultRecordsStride;
  blameOperand(kBlamedForAddress, fault, operand, strideOf(operand), least, 0u);
  return false;
}

bool judgeAlignment(uint32_t operand, uint64_t address, bool fits) {
  const uint32_t alignment = operand == kImplicitData  ? operation.alignment
                             : operand == kScratchData ? operation.scratchAlignment
                                                       : 4u;
  const bool isArray = elementBytes(operand) != 0u;
  const uint64_t stride = isArray ? strideOf(operand) : uint64_t(0u);
  if (((address | stride) & (alignment - 1u)) == 0u) {
    if (fits && elementBytes(operand) >= 8u && ((address | stride) & 4u) != 0u) {
      blameOperand(kBlamedForAlignment, kFaultInputAlignment, subjectOf(operand), address, stride, 8u);
    }
    return true;
  }
  const uint32_t fault = isArray                   ? kFaultArrayAlignment
                         : operand == kScratchData ? kFaultScratchAlignment
                         : operand == kCountWord   ? kFaultCountAlignment
                                                   : alignmentFault(operation.op, kFaultImplicitAlignment);
  blameOperand(kBlamedForAddress, fault, subjectOf(operand), address, isArray ? stride : uint64_t(alignment), 0u);
  return false;
}

/// `address` is the member itself, or what its pointer slot holds. One fault stops only what it must: a wrong usage
/// nothing, and a short or misaligned buffer only the reading of what is not there.
Verdict judgeTarget(uint32_t operand, uint64_t address, uint32_t count) {
  Verdict verdict;
  verdict.bytes = extentOf(operand, count);
  verdict.flags = 0u;
  verdict.usable = false;
  if (address == 0u) {
    const uint64_t subject = packSubject(subjectOf(operand), 0u, kFitNull, 0u);
    if (isRequired(operand))
      blameOperand(kBlamedForAddress, addressFault(operand, kFitNull, true), subject, 0u, verdict.bytes, 0u);
    return verdict;
  }
  const bool strided = judgeStride(operand);
  const uint32_t usage = usageOf(operand);
  // An implicit destination's size is the worst case, and only what the objects touch must be bound.
  const RangeMatch match =
      inspect(address, verdict.bytes, operand == kImplicitData ? verdict.bytes : uint64_t(0u), usage);
  if (lacksUsage(match, usage)) {
    const uint64_t subject = packSubject(subjectOf(operand), 0u, kFitWrongUsage, usage);
    blameOperand(kBlamedForUsage, usageFault(operand), subject, address, verdict.bytes, match.room);
  }
  if (match.fit < kFitUndecided) {
    const uint64_t subject = packSubject(subjectOf(operand), 0u, match.fit, usage);
    blameOperand(kBlamedForAddress, addressFault(operand, match.fit, !isIndirect(operand)), subject, address,
                 verdict.bytes, packRoom(match.room, strideOf(operand), elementBytes(operand)));
  }
  if (match.fit == kFitNone) return verdict;
  const bool wellFormed = strided && judgeAlignment(operand, address, match.fit == kFitGood);
  const bool partlyThere = operand == kRecordArray && match.fit == kFitTooShort && (match.flags & kRangeSparse) == 0u;
  // The layer itself reads nothing at these two.
  verdict.usable =
      operand == kImplicitData || operand == kScratchData || (wellFormed && (match.fit == kFitGood || partlyThere));
  verdict.flags = match.flags;
  if (match.room < verdict.bytes) verdict.bytes = match.room;
  return verdict;
}

bool touchesOperand(uint32_t operand, uint64_t address, uint64_t extent, uint64_t start, uint64_t bytes) {
  return touches(address, extent, strideOf(operand), elementBytes(operand), start, bytes);
}

/// For two usable operands, of which `first` has the lower number.
void judgeOverlap(uint32_t first, uint64_t firstAddress, uint64_t firstBytes, uint32_t second, uint64_t secondAddress,
                  uint64_t secondBytes) {
  if (!isWritten(first) && !isWritten(second)) return;
  // Programs update a table of addresses in place with one move.
  const bool inPlace = operation.op == kOpMove && first == kAddressArray && second == kRecordArray &&
                       firstAddress == secondAddress && strideOf(first) == strideOf(second);
  const Extent one = extentAt(first, firstAddress, firstBytes);
  const Extent other = extentAt(second, secondAddress, secondBytes);
  const bool ascends = firstAddress <= secondAddress;
  if (inPlace || firstClash(ascends ? one : other, ascends ? other : one) == 0u) return;
  if (second == kScratchData) {
    blameOperand(kBlamedForOverlap, kFaultImplicitInScratch, subjectOf(first), firstAddress, firstBytes, secondAddress);
  } else {
    const uint32_t fault = first != kScratchData     ? kFaultOutputOverlap
                           : second == kAddressArray ? kFaultAddressesInScratch
                                                     : kFaultArrayInScratch;
    blameOperand(kBlamedForOverlap, fault, subjectOf(second), secondAddress, secondBytes,
                 first == kScratchData ? firstAddress : uint64_t(first));
  }
}
