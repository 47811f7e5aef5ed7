// A captured cluster build as JSON Lines. docs/dump-format.md describes them.
#pragma once

#include "validation/dump/dump_file.h"
#include "validation/features/cluster/dump/captured_build.h"

namespace clasp::validation {

void writeRecordLines(DumpFile& file, const CapturedBuild& build);

}  // namespace clasp::validation
