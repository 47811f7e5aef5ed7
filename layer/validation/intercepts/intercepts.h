// The commands that the validation layer hooks. Each hook finds its state, checks, forwards and records.
#pragma once

#include "vk/hooks.h"

namespace clasp::validation {

HookTable callbackHooks();
HookTable namingHooks();
HookTable clusterHooks();
HookTable pipelineHooks();
// These three are installed only while device checks run.
HookTable queueHooks();
HookTable downstreamHooks();
HookTable queryHooks();

}  // namespace clasp::validation
