// The program's callbacks, object names and labels.
#pragma once

#include "vk/hooks.h"

namespace clasp::validation {

class ValidatedDevice;

HookTable callbackHooks();
/// For the instance as well, since the loader fetches these commands of devices through vkGetInstanceProcAddr.
HookTable namingHooks();
void trackNames(ValidatedDevice& device);

}  // namespace clasp::validation
