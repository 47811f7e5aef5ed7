// The rules of vkCmdBuildClusterAccelerationStructureIndirectNV that the host can decide.
#pragma once

#include "track/addresses/address_table.h"
#include "track/commands/command_buffer.h"
#include "validation/engine/checked_commands.h"
#include "validation/engine/pipeline_traits.h"
#include "validation/features/cluster/input_rules.h"
#include "validation/features/cluster/operation.h"

namespace clasp::validation {

using CommandsInfo = VkClusterAccelerationStructureCommandsInfoNV;

/// Correct programs usually have no ray tracing pipeline bound.
inline void checkBoundPipeline(VkPipeline bound, const Pipelines& pipelines, Findings& findings) {
  if (bound == VK_NULL_HANDLE) return;
  if ((pipelines.traitsOf(bound) & (kPipelineKnown | kHasClusterStructure)) == kPipelineKnown) {
    findings.add(kFaultBoundPipeline, handleBits(bound));
  }
}

/// The commands structure's own members, apart from its input and its addresses.
void checkCommandsHeader(const CommandsInfo& info, const DeviceFacts& facts, Findings& findings);

/// Decodes a command whose input can be interpreted. The sizes are left at 0.
Operation decodeOperation(const CommandsInfo& info, const DeviceFacts& facts);

/// Returns kBlamedFor bits for the operands that broke a rule, so that the device does not report it again.
uint32_t checkOperands(const Operation& operation, const AddressTable& table, Findings& findings);

/// As CommandKind::listMemory.
void listDeclaredMemory(const Operation& operation, std::vector<Use>& uses);

/// Warnings about how the command was prepared. `largestQuery` is the largest count in any earlier size query.
void checkPreparation(const Operation& operation, uint32_t largestQuery, Findings& findings);

}  // namespace clasp::validation
