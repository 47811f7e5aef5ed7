// How a command uses its six addresses, as C++ member functions and as GLSL. The includer supplies `operation`.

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

bool isWritten(uint32_t operand) {
  return operand == kAddressArray ? operation.mode == kModeImplicit : operand <= kSizeArray;
}

Extent extentAt(uint32_t operand, uint64_t address, uint64_t bytes) {
  Extent extent;
  extent.address = address;
  extent.bytes = bytes;
  extent.stride = strideOf(operand);
  extent.elementBytes = elementBytes(operand);
  return extent;
}
