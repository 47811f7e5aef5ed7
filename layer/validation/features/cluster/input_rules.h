#pragma once

#include "validation/engine/device_facts.h"
#include "validation/report/finding.h"

namespace clasp::validation {

using InputInfo = VkClusterAccelerationStructureInputInfoNV;

/// The rules of VkClusterAccelerationStructureInputInfoNV and of the structure that opInput selects.
/// True if the operation, the mode and that structure can all be interpreted.
bool checkInput(const InputInfo& input, const DeviceFacts& facts, Findings& findings);

/// What Direct3D requires of an input that checkInput() could interpret. A driver can still be asked for its sizes.
void checkInputChoices(const InputInfo& input, const DeviceFacts& facts, Findings& findings);

}  // namespace clasp::validation
