// What every pass of a cluster command starts from: its arguments, its resolved operands and their rules.
#include "validation/ledger/ledger.glsl"
#include "validation/features/cluster/protocol.h"

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer ArgumentsRef { BuildArguments value; };
layout(buffer_reference, std430, buffer_reference_align = 16) coherent buffer LiveArgumentsRef {
  BuildArguments value;
};
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer EarlierResolvedRef { Resolved value; };

#define ARGUMENTS ArgumentsRef(commandAddress + kOwnArgumentsOffset).value
#define LIVE_ARGUMENTS LiveArgumentsRef(commandAddress + kOwnArgumentsOffset).value
#define RESOLVED EarlierResolvedRef(workAddress + kOwnWorkOffset).value
#define operation ARGUMENTS.described

void blameOperand(uint aspect, uint fault, uint64_t subject, uint64_t first, uint64_t second, uint64_t third) {
  if ((ARGUMENTS.blamedByHost >> aspect + (uint(subject) & kThroughSlot - 1u) & 1u) != 0u) return;
  blame(fault, subject, first, second, third);
}

#include "validation/features/cluster/operand_shapes.inc"
#include "validation/features/cluster/operand_rules.inc"

bool hasStandIn(uint operand) { return (ARGUMENTS.standIns >> operand & 1u) != 0u; }
