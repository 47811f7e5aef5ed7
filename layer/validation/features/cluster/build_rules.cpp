#include "validation/features/cluster/build_rules.h"

#include "validation/engine/pointer_rules.h"
#include "vk/registry.h"

namespace clasp::validation {
namespace {

struct OperandShapes {
#include "validation/features/cluster/operand_shapes.inc"

  const Operation& operation;
};

class OperandRules : OperandShapes {
 public:
  OperandRules(const Operation& judged, const AddressTable& table, Findings& findings)
      : OperandShapes{judged}, reader_(table), findings_(findings) {}

  uint32_t judgeAll() {
    // A count in device memory may be 0, so until the command executes the arrays need only exist.
    const uint32_t count = operation.address[kCountWord] == 0 ? operation.maxCount : 0;
    std::array<uint64_t, kOperandCount> extents{};
    reader_.warm(operation.address);
    for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
      if (isIgnored(operand)) continue;
      const uint64_t address = operation.address[operand];
      if (address == 0 || !isIndirect(operand)) {
        const Verdict verdict = judgeTarget(operand, address, count);
        if (verdict.usable) extents[operand] = verdict.bytes;
        continue;
      }
      judgeSlot(operand);
      // The slot of an optional array may hold 0, and the unused array then has no stride.
      if (isRequired(operand) || strideOf(operand) != 0) judgeStride(operand);
    }
    for (uint32_t first = 0; first <= kSizeArray; ++first) {
      for (uint32_t second = first + 1; second < kOperandCount && extents[first] != 0; ++second) {
        if (!overlaps(operation.address[first], extents[first], operation.address[second], extents[second])) continue;
        judgeOverlap(first, operation.address[first], extents[first], second, operation.address[second],
                     extents[second]);
      }
    }
    return blamed_;
  }

 private:
  RangeMatch inspect(uint64_t address, uint64_t bytes, uint64_t /*untouched*/, uint32_t usage) {
    return reader_.findRange(address, bytes, kRangeBuffer, usage, kAnyTime);
  }

  void blameOperand(uint32_t aspect, uint32_t fault, uint64_t subject, uint64_t first, uint64_t second,
                    uint64_t third) {
    findings_.add(fault, subject, first, second, third);
    blamed_ |= 1U << (aspect + (subject & (kThroughSlot - 1)));
  }

#include "validation/features/cluster/operand_rules.inc"

  AddressTable::Reader reader_;
  Findings& findings_;
  uint32_t blamed_ = 0;
};

void decodeTriangleInput(Operation& operation, const VkClusterAccelerationStructureTriangleClusterInputNV& input,
                         const DeviceFacts& facts) {
  operation.kind = operation.op == kOpTemplate     ? kKindTemplate
                   : operation.op == kOpGetIndices ? kKindNone
                                                   : kKindCluster;
  operation.maxPrimitives = input.maxClusterTriangleCount;
  operation.maxTotalPrimitives = input.maxTotalTriangleCount;
  operation.maxVertices = input.maxClusterVertexCount;
  operation.maxTotalVertices = input.maxTotalVertexCount;
  operation.maxGeometryIndex = input.maxGeometryIndexValue;
  operation.maxGeometries = input.maxClusterUniqueGeometryCount;
  operation.minTruncatedBits = input.minPositionTruncateBitCount;
  operation.vertexFormat = bitsOf(input.vertexFormat);
  const VertexFormat format = facts.vertexFormat(operation.vertexFormat);
  operation.vertexBytes = format.bytes;
  operation.packedVertexBytes = format.packedBytes;
  operation.componentBytes = format.componentBytes;
  operation.componentType = format.componentType;
}

}  // namespace

void checkCommandsHeader(const CommandsInfo& info, const DeviceFacts& facts, Findings& findings) {
  constexpr HeaderRules kHeader = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_COMMANDS_INFO_NV,
                                   kFaultCommandsType, kFaultCommandsChain};
  checkHeader(info, kHeader, facts, findings);
  if (info.addressResolutionFlags >> kOperandCount == 0) return;
  uint32_t defined = 0;
  for (const registry::Enumerant& flag : registry::resolutionFlags()) defined |= flag.value;
  if ((info.addressResolutionFlags & ~defined) == 0) return;
  findings.add(kFaultResolutionFlags, info.addressResolutionFlags, defined);
  findings.excuseIf(facts.newerThanRegistry);
}

Operation decodeOperation(const CommandsInfo& info, const DeviceFacts& facts) {
  const InputInfo& input = info.input;
  Operation operation = {
      .address = {info.dstImplicitData, info.scratchData, info.dstAddressesArray.deviceAddress,
                  info.dstSizesArray.deviceAddress, info.srcInfosArray.deviceAddress, info.srcInfosCount},
      .addressStride = info.dstAddressesArray.stride,
      .sizeStride = info.dstSizesArray.stride,
      .recordStride = info.srcInfosArray.stride,
      .op = bitsOf(input.opType),
      .mode = bitsOf(input.opMode),
      .indirect = info.addressResolutionFlags,
      .maxCount = input.maxAccelerationStructureCount,
      .scratchAlignment = std::max(facts.limits.clusterScratchByteAlignment, 1U),
      .flags = input.flags,
  };
  for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
    if (operation.address[operand] == 0) operation.indirect &= ~(1U << operand);
  }
  if ((input.flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_CLUSTER_OPACITY_MICROMAPS_BIT_NV) != 0) {
    operation.traits |= kMicromapsAllowed;
  }
  if ((input.flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_BIT_KHR) != 0) {
    operation.traits |= kDataAccessAllowed;
  }
  if (operation.op == kOpMove) {
    const auto& move = *input.opInput.pMoveObjects;
    operation.kind = std::min(bitsOf(move.type), kKindNone);
    operation.maxMovedBytes = move.maxMovedBytes;
    if (move.noMoveOverlap != VK_FALSE) operation.traits |= kNoMoveOverlap;
  } else if (operation.op == kOpBottomLevel) {
    operation.kind = kKindBottomLevel;
    operation.maxPrimitives = input.opInput.pClustersBottomLevel->maxClusterCountPerAccelerationStructure;
    operation.maxTotalPrimitives = input.opInput.pClustersBottomLevel->maxTotalClusterCount;
  } else {
    decodeTriangleInput(operation, *input.opInput.pTriangleClusters, facts);
  }
  operation.alignment = facts.alignmentOf(operation.kind);
  return operation;
}

uint32_t checkOperands(const Operation& operation, const AddressTable& table, Findings& findings) {
  // A command with room for no records touches no memory.
  return operation.maxCount != 0 ? OperandRules(operation, table, findings).judgeAll() : 0;
}

void listDeclaredMemory(const Operation& operation, std::vector<Use>& uses) {
  OperandShapes shapes = {operation};
  for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
    if (operation.address[operand] == 0 || shapes.isIgnored(operand)) continue;
    const bool direct = !shapes.isIndirect(operand);
    uint64_t bytes = direct ? shapes.extentOf(operand, operation.maxCount) : sizeof(VkDeviceAddress);
    if (direct && operand == kImplicitData && operation.op == kOpMove) bytes = operation.maxMovedBytes;
    uses.push_back({operation.address[operand], bytes, direct && shapes.isWritten(operand)});
  }
}

void checkPreparation(const Operation& operation, uint32_t largestQuery, Findings& findings) {
  if (operation.maxCount > largestQuery && findings.count() == 0) {
    findings.add(kFaultCountNotQueried, operation.maxCount, largestQuery);
  }
  if (operation.op == kOpMove && operation.recordStride == 0 && operation.maxCount != 0) {
    findings.add(kFaultMoveZeroStride);
  }
}

}  // namespace clasp::validation
