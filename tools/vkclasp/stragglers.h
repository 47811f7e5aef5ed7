#pragma once

#include "validation/report/report_format.h"

namespace clasp::runner {

/// What is still running when vkclasp stops waiting.
enum class Stragglers : uint8_t { kNone, kWithoutLayer, kInterrupted };

/// After the command has ended, waits for the processes that it left behind and that have loaded the layer.
Stragglers awaitStragglers(const Run& run);

}  // namespace clasp::runner
