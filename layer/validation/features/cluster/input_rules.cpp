#include "validation/features/cluster/input_rules.h"

#include "validation/engine/flag_rules.h"
#include "validation/engine/pointer_rules.h"
#include "validation/features/cluster/operation.h"
#include "vk/registry.h"

namespace clasp::validation {
namespace {

constexpr HeaderRules kInputHeader = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_INPUT_INFO_NV, kFaultInputType,
                                      kFaultInputChain};
constexpr HeaderRules kMoveHeader = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_MOVE_OBJECTS_INPUT_NV,
                                     kFaultMoveType, kFaultMoveChain};
constexpr HeaderRules kBottomLevelHeader = {
    VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_CLUSTERS_BOTTOM_LEVEL_INPUT_NV, kFaultBottomLevelType,
    kFaultBottomLevelChain};
constexpr HeaderRules kTrianglesHeader = {VK_STRUCTURE_TYPE_CLUSTER_ACCELERATION_STRUCTURE_TRIANGLE_CLUSTER_INPUT_NV,
                                          kFaultTrianglesType, kFaultTrianglesChain};

/// For a value beyond those that Clasp interprets. It is valid if the registry has it.
[[gnu::cold]] bool rejectEnum(uint32_t fault, std::span<const registry::Enumerant> known, uint32_t value,
                              const DeviceFacts& facts, Findings& findings) {
  if (registry::find(known, value) != nullptr) return false;
  findings.add(fault, value);
  findings.excuseIf(facts.newerThanRegistry);
  return !facts.newerThanRegistry;
}

[[gnu::cold]] void rejectVertexFormat(uint32_t format, const DeviceFacts& facts, Findings& findings) {
  const registry::Enumerant* known = registry::find(registry::formats(), format);
  bool enabled = true;
  attempt([&] { enabled = known == nullptr || facts.provides(known->providers()); });
  findings.add(known == nullptr ? kFaultFormatUnknown
               : enabled        ? kFaultFormatUnsupported
                                : kFaultFormatDisabled,
               format);
  findings.addText(enabled ? std::string_view(facts.vertexFormatNames) : known->providers());
  findings.excuseIf(known == nullptr && facts.newerThanRegistry);
}

void checkMembers(const VkClusterAccelerationStructureClustersBottomLevelInputNV& /*input*/,
                  const DeviceFacts& /*facts*/, Findings& /*findings*/) {}

void checkMembers(const VkClusterAccelerationStructureMoveObjectsInputNV& input, const DeviceFacts& facts,
                  Findings& findings) {
  const uint32_t type = bitsOf(input.type);
  if (type > kKindTemplate) rejectEnum(kFaultMovedType, registry::objectTypes(), type, facts, findings);
}

void checkMembers(const VkClusterAccelerationStructureTriangleClusterInputNV& input, const DeviceFacts& facts,
                  Findings& findings) {
  const auto checkAtMost = [&](uint32_t fault, uint32_t value, uint32_t limit) {
    if (value > limit) findings.add(fault, value, limit);
  };
  const uint32_t format = bitsOf(input.vertexFormat);
  if (facts.vertexFormat(format).bytes == 0) rejectVertexFormat(format, facts, findings);
  checkAtMost(kFaultInputTriangles, input.maxClusterTriangleCount, facts.limits.maxTrianglesPerCluster);
  checkAtMost(kFaultInputVertices, input.maxClusterVertexCount, facts.limits.maxVerticesPerCluster);
  checkAtMost(kFaultInputTruncation, input.minPositionTruncateBitCount, 32);
}

/// The sType of another union member means the wrong structure, which may also be a smaller one, so it is read first.
/// Any other wrong sType was only forgotten, which drivers tolerate.
template <typename Structure>
bool checkOpInput(const Structure* input, uint32_t op, uint32_t pointerFault, const HeaderRules& header,
                  const DeviceFacts& facts, Findings& findings) {
  const auto* base = reinterpret_cast<const VkBaseInStructure*>(input);
  const bool whole = os::canRead(input);
  if (whole || os::canRead(base)) {
    const uint32_t type = bitsOf(base->sType);
    const auto names = [&](const HeaderRules& other) { return type == static_cast<uint32_t>(other.type); };
    if (!names(header) && (names(kMoveHeader) || names(kBottomLevelHeader) || names(kTrianglesHeader))) {
      findings.add(pointerFault, handleBits(input), kWrongStructure, type, op);
      findings.withhold();
      return false;
    }
  }
  if (!whole) return checkPointer(pointerFault, input, findings, op);
  checkHeader(*input, header, facts, findings);
  checkMembers(*input, facts, findings);
  return true;
}

}  // namespace

bool checkInput(const InputInfo& input, const DeviceFacts& facts, Findings& findings) {
  checkHeader(input, kInputHeader, facts, findings);
  if ((input.flags & ~facts.validBuildFlags) != 0)
    rejectFlags(kFaultFlagsUnknown, kFaultFlagsDisabled, input.flags, facts, findings);
  const uint32_t mode = bitsOf(input.opMode);
  if (mode > kModeSizes) rejectEnum(kFaultOpMode, registry::opModes(), mode, facts, findings);

  const uint32_t op = bitsOf(input.opType);
  const auto& members = input.opInput;
  bool usable = false;
  if (op == kOpMove) {
    usable = checkOpInput(members.pMoveObjects, op, kFaultMovePointer, kMoveHeader, facts, findings);
  } else if (op == kOpBottomLevel) {
    usable =
        checkOpInput(members.pClustersBottomLevel, op, kFaultBottomLevelPointer, kBottomLevelHeader, facts, findings);
  } else if (op <= kOpGetIndices) {
    usable = checkOpInput(members.pTriangleClusters, op, kFaultTrianglesPointer, kTrianglesHeader, facts, findings);
  } else if (rejectEnum(kFaultOpType, registry::opTypes(), op, facts, findings)) {
    findings.withhold();
  }
  return usable && mode <= kModeSizes;
}

void checkInputChoices(const InputInfo& input, const DeviceFacts& facts, Findings& findings) {
  checkPreferences(input.flags, findings);
  if (bitsOf(input.opType) < kOpCluster) return;
  const auto& triangles = *input.opInput.pTriangleClusters;
  if (triangles.maxGeometryIndexValue > facts.limits.maxClusterGeometryIndex) {
    findings.add(kFaultInputGeometryIndex, triangles.maxGeometryIndexValue, facts.limits.maxClusterGeometryIndex);
  }
  if (triangles.maxClusterUniqueGeometryCount > facts.limits.maxTrianglesPerCluster) {
    findings.add(kFaultInputGeometries, triangles.maxClusterUniqueGeometryCount, facts.limits.maxTrianglesPerCluster);
  }
}

}  // namespace clasp::validation
