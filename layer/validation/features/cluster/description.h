#pragma once

#include "validation/engine/checked_commands.h"

namespace clasp::validation {

const char* operationName(uint32_t op);
const char* operandName(uint32_t operand);
/// The Vulkan structure that the operation's records are.
std::string recordName(uint32_t op);
/// As CommandKind::describe.
std::string describeBuild(ValidatedDevice& device, const CheckedCommand& command, bool withAddresses);

}  // namespace clasp::validation
