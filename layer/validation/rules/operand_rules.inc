// The rules for a command's six addresses, as C++ member functions and as GLSL. The host applies them to what it can
// see when the command is recorded, and a shader to everything when it executes.
//
// The includer supplies `operation`, inspect(address, bytes, untouched, usage) and
// blame(fault, subject, first, second, third). Each judge function returns whether the memory can be used.

bool hasTrait(uint32_t trait) { return (operation.traits & trait) != 0u; }
bool isIndirect(uint32_t operand) { return (operation.indirect >> operand & 1u) != 0u; }

/// A member that the mode ignores may hold anything.
bool isIgnored(uint32_t operand) {
  if (operand == kImplicitData) return operation.mode != kModeImplicit;
  if (operand == kAddressArray) return operation.mode == kModeSizes;
  return operand == kScratchData && hasTrait(kSizesKnown) && operation.scratchBytes == 0u;
}

bool isRequired(uint32_t operand) {
  if (operand == kScratchData) return operation.scratchBytes != 0u;
  if (operand == kAddressArray) return operation.mode == kModeExplicit;
  if (operand == kSizeArray) return operation.mode == kModeSizes;
  return operand != kCountWord;
}

/// 0 for an operand that is not an array.
uint32_t elementBytes(uint32_t operand) {
  if (operand == kRecordArray) return recordBytes(operation.op);
  return operand == kAddressArray ? 8u : operand == kSizeArray ? 4u : 0u;
}

uint64_t strideOf(uint32_t operand) {
  if (operand == kAddressArray) return operation.addressStride;
  if (operand == kSizeArray) return operation.sizeStride;
  return operation.recordStride != 0u ? operation.recordStride : uint64_t(elementBytes(operand));
}

/// The bytes that the command needs at an operand when it has `count` records.
uint64_t extentOf(uint32_t operand, uint32_t count) {
  if (operand == kCountWord) return 4u;
  if (operand == kScratchData) return operation.scratchBytes;
  if (operand != kImplicitData) return arrayBytes(count, strideOf(operand), elementBytes(operand));
  // A move needs the objects' real sizes, which only the ledger has.
  return operation.op == kOpMove ? uint64_t(0u) : operation.resultBytes;
}

uint32_t usageOf(uint32_t operand) {
  if (operand == kImplicitData) return kUsageObjectStorage;
  if (operand == kScratchData || operand == kAddressArray) return kUsageStorage;
  return operand == kSizeArray ? 0u : kUsageBuildInput;
}

/// The rule that an unusable address breaks. `given` is false for an address that came out of a pointer slot.
uint32_t addressFault(uint32_t operand, uint32_t fit, bool given) {
  bool wrongUsage = fit == kFitWrongUsage;
  bool tooShort = fit == kFitTooShort;
  bool missing = fit == kFitNull || !given;
  switch (operand) {
    case kImplicitData:
      if (wrongUsage || tooShort) return wrongUsage ? kFaultImplicitUsage : kFaultImplicitRoom;
      return missing ? kFaultImplicitMissing : kFaultImplicitInvalid;
    case kScratchData:
      if (hasTrait(kMoveScratchInUpdateSize) && (tooShort || fit == kFitNull)) return kFaultMoveScratchRoom;
      if (wrongUsage || tooShort) return wrongUsage ? kFaultScratchUsage : kFaultScratchRoom;
      return missing ? kFaultScratchMissing : kFaultScratchInvalid;
    case kAddressArray:
      if (tooShort) return kFaultAddressesRoom;
      return wrongUsage || !isRequired(operand) ? kFaultAddressesUsage : kFaultAddressesMissing;
    case kSizeArray:
      if (tooShort) return kFaultSizesRoom;
      return isRequired(operand) ? kFaultSizesMissing : kFaultSizesInvalid;
    case kRecordArray:
      if (tooShort) return kFaultRecordsRoom;
      return fit == kFitNull ? kFaultRecordsMissing : kFaultRecordsInvalid;
    default: return wrongUsage ? kFaultCountUsage : kFaultCountInvalid;
  }
}

uint32_t subjectOf(uint32_t operand) { return isIndirect(operand) ? operand | kThroughSlot : operand; }

/// A pointer slot need only be readable.
bool judgeSlot(uint32_t operand) {
  uint64_t slot = operation.address[operand];
  RangeMatch match = inspect(slot, 8u, 0u, 0u);
  if (match.fit < kFitUndecided) {
    blame(addressFault(operand, kFitNone, true), packSubject(operand, 0u, match.fit, 0u), slot, 8u, match.room);
  } else if ((slot & 3u) != 0u) {
    blame(kFaultArrayAlignment, operand, slot, 8u, 0u);
    return false;
  }
  return match.fit == kFitGood;
}

bool judgeStride(uint32_t operand) {
  uint32_t least = elementBytes(operand);
  if (least == 0u || strideOf(operand) >= least) return true;
  uint32_t fault = operand == kAddressArray ? kFaultAddressesStride
                   : operand == kSizeArray  ? kFaultSizesStride
                                            : kFaultRecordsStride;
  blame(fault, operand, strideOf(operand), least, 0u);
  return false;
}

bool judgeAlignment(uint32_t operand, uint64_t address) {
  uint32_t alignment = operand == kImplicitData  ? operation.alignment
                       : operand == kScratchData ? operation.scratchAlignment
                                                 : 4u;
  bool isArray = elementBytes(operand) != 0u;
  uint64_t stride = isArray ? strideOf(operand) : uint64_t(0u);
  if (((address | stride) & (alignment - 1u)) == 0u) return true;
  uint32_t fault = isArray                   ? kFaultArrayAlignment
                   : operand == kScratchData ? kFaultScratchAlignment
                   : operand == kCountWord   ? kFaultCountAlignment
                                             : alignmentFault(operation.op, kFaultImplicitAlignment);
  blame(fault, subjectOf(operand), address, isArray ? stride : uint64_t(alignment), 0u);
  return false;
}

/// `address` is the member itself, or what its pointer slot holds.
bool judgeTarget(uint32_t operand, uint64_t address, uint32_t count) {
  uint64_t bytes = extentOf(operand, count);
  if (address == 0u) {
    uint64_t subject = packSubject(subjectOf(operand), 0u, kFitNull, 0u);
    if (isRequired(operand)) blame(addressFault(operand, kFitNull, true), subject, 0u, bytes, 0u);
    return false;
  }
  bool strided = judgeStride(operand);
  // An implicit destination's size is the worst case, and only what the objects touch must be bound.
  RangeMatch match = inspect(address, bytes, operand == kImplicitData ? bytes : uint64_t(0u), usageOf(operand));
  if (match.fit < kFitUndecided) {
    uint64_t subject = packSubject(subjectOf(operand), 0u, match.fit, usageOf(operand));
    blame(addressFault(operand, match.fit, !isIndirect(operand)), subject, address, bytes, match.room);
    return false;
  }
  return strided && judgeAlignment(operand, address) && match.fit == kFitGood;
}

/// For an operand and a scratch address that both passed judgeTarget.
void judgeScratchOverlap(uint32_t operand, uint64_t address, uint64_t bytes, uint64_t scratch) {
  if (!overlaps(address, bytes, scratch, operation.scratchBytes)) return;
  uint32_t fault = operand == kImplicitData   ? kFaultImplicitInScratch
                   : operand == kAddressArray ? kFaultAddressesInScratch
                                              : kFaultArrayInScratch;
  blame(fault, subjectOf(operand), address, bytes, scratch);
}
