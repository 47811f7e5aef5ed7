// A captured build as JSON Lines. docs/dump-format.md describes them.
#pragma once

#include <ostream>

#include "validation/features/cluster/dump/captured_build.h"
#include "validation/report/message.h"

namespace clasp::validation {

void writeRecordLines(std::ostream& out, const CapturedBuild& build, const Site& site);

}  // namespace clasp::validation
