// Lists the layer among a physical device's tools.
#pragma once

#include "vk/hooks.h"

namespace clasp::validation {

HookTable toolHooks();

}  // namespace clasp::validation
