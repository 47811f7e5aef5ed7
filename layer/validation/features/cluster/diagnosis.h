// Finds the one mistake behind a build whose records are mostly nonsense, by trying other ways to read them.
#pragma once

#include "validation/engine/checked_commands.h"

namespace clasp::validation {

std::optional<Finding> diagnoseRecords(ValidatedDevice& device, const CheckedCommand& command, const Excerpt& excerpt);

}  // namespace clasp::validation
