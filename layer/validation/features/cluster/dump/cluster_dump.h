#pragma once

#include "validation/dump/dumps.h"
#include "validation/features/cluster/protocol.h"

namespace clasp::validation {

/// Adds the last passes before and after a build, unless none of its executions can be wanted.
void planDump(const Dumps& dumps, const CommandBuffer& buffer, Recorder& recorder, BuildArguments& arguments);
/// As CommandKind::dump.
void dumpBuild(const CheckedCommand& command, DumpFile& file);

}  // namespace clasp::validation
