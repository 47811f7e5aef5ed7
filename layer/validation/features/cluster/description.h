#pragma once

#include "validation/engine/checked_commands.h"

namespace clasp::validation {

const char* operationName(uint32_t op);
/// As CommandKind::describe.
std::string describeBuild(ValidatedDevice& device, const CheckedCommand& command, bool withAddresses);

}  // namespace clasp::validation
