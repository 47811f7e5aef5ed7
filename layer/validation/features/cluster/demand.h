#pragma once

#include "validation/engine/checked_commands.h"

namespace clasp::validation {

/// As CommandKind::demand. Only the device knows the real count, so this goes by the declared maxima.
Demand demandOfBuild(ValidatedDevice& device, const CheckedCommand& command);

}  // namespace clasp::validation
